package io.dogear.recovery.launch.cluster;

import io.dogear.messaging.transport.foreign.LibrarySearch;
import io.dogear.messaging.transport.foreign.MpiFamily;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Chooses srun's {@code --mpi}, the plugin through which an MPI library finds its peers. The site's
 * {@code MpiDefault} stays if the library can use it.
 */
final class SrunPlugin {
  private static final String PMIX = "pmix";
  private static final String PMI2 = "pmi2";
  private static final String NONE = "none";
  private static final Pattern SITE_DEFAULT = Pattern.compile("(?m)^MpiDefault\\s*=\\s*(\\w+)");

  private SrunPlugin() {}

  /**
   * The plugin to ask for, or null to leave the choice to the site.
   *
   * @param library the user's choice of library, or ""
   */
  static @Nullable String choose(String library, Map<String, String> environment) {
    LibrarySearch search = new LibrarySearch(environment);
    boolean hydra = String.valueOf(search.mpirun()).endsWith("hydra");
    Path file =
        library.isEmpty()
            ? search.forTask(hydra ? MpiFamily.MPICH : MpiFamily.OPEN_MPI)
            : search.locate(library);
    Matcher setting = SITE_DEFAULT.matcher(output("scontrol", "show", "config"));
    return choose(
        file != null ? file : Path.of(library),
        file != null ? output("ldd", file.toString()) : "",
        environment,
        setting.find() ? setting.group(1) : NONE);
  }

  /**
   * As above, from what has been found out.
   *
   * @param library is empty if only the ranks' dynamic loader can find it
   * @param dependencies the libraries that it links, as {@code ldd} lists them
   */
  static @Nullable String choose(
      Path library, String dependencies, Map<String, String> environment, String siteDefault) {
    List<String> usable = usable(library, dependencies, environment);
    // A plugin's name may end in its version, as pmix_v4 does.
    return usable.stream().anyMatch(siteDefault::startsWith) ? null : usable.getFirst();
  }

  /** The plugins that a library can use, best first. */
  private static List<String> usable(
      Path library, String dependencies, Map<String, String> environment) {
    String path = library.toString();
    String name = String.valueOf(library.getFileName());
    String crayHome = environment.getOrDefault("CRAY_MPICH_DIR", "");
    String intelClient = environment.getOrDefault("I_MPI_PMI_LIBRARY", "");
    if (path.isEmpty()) {
      return List.of(PMIX, PMI2, "cray_shasta");
    } else if (dependencies.contains("libopen-pal") || name.contains(".so.40")) {
      // Open MPI 3 and 4 have this component if they were built for Slurm's PMI-2.
      boolean pmi2 = Files.exists(library.resolveSibling("openmpi/mca_pmix_s2.so"));
      return pmi2 ? List.of(PMIX, PMI2) : List.of(PMIX);
    } else if (path.contains("/cray/") || (!crayHome.isEmpty() && library.startsWith(crayHome))) {
      return List.of("cray_shasta", PMI2);
    } else if (dependencies.contains("libpmix") || intelClient.contains("libpmix")) {
      return List.of(PMIX);
    } else if (dependencies.contains("libpmi.so") || intelClient.contains("libpmi.so")) {
      // Slurm's own PMI-1 library needs no plugin.
      return List.of(PMI2, NONE);
    }
    return List.of(PMI2);
  }

  private static String output(String... command) {
    try {
      return String.valueOf(SiteCommand.output(List.of(command)));
    } catch (IOException notInstalled) {
      return "";
    }
  }
}
