package io.dogear.messaging.transport.foreign;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finds the site's MPI library. An MPI that the user has loaded comes before the system's, whatever
 * its family, since a scheduler's launcher can start either family.
 *
 * @param environment the variables of the process that is to load the library
 */
public record LibrarySearch(Map<String, String> environment) {
  /** The programs that start an MPI's processes on a host. */
  private static final Set<String> DAEMONS =
      Set.of("orterun", "orted", "prterun", "prted", "prte", "hydra_pmi_proxy");

  /** The modules of Cray MPICH and of Intel MPI name their installations in these. */
  private static final List<String> HOME_VARIABLES = List.of("CRAY_MPICH_DIR", "I_MPI_ROOT");

  /** The first is Cray's, and the second is that of Intel MPI before 2021.11. */
  private static final List<String> LIBRARY_DIRECTORIES =
      List.of(
          "lib-abi-mpich",
          "lib/release",
          "lib",
          "lib64",
          "lib/x86_64-linux-gnu",
          "lib/aarch64-linux-gnu");

  /** The name that MPI 5 gives to any library with the standard binary interface. */
  private static final List<String> STANDARD_NAMES = List.of("libmpi_abi.so.1");

  private static final Path SYSTEM = Path.of("/usr");

  /**
   * The libraries for this process, best first. Each is a path, or a name for the dynamic loader.
   * If an MPI's own daemon has started the process, only the likely family can join the job.
   */
  List<String> forThisProcess(MpiFamily likely) {
    List<Path> homes = new ArrayList<>();
    for (Optional<ProcessHandle> up = ProcessHandle.current().parent();
        up.isPresent();
        up = up.get().parent()) {
      Path program = Path.of(up.get().info().command().orElse("unknown"));
      if (DAEMONS.contains(String.valueOf(program.getFileName()))) {
        homes.add(homeOf(program));
      }
    }
    return candidates(homes, homes.isEmpty() ? likely.orOther() : List.of(likely));
  }

  /** The library that a scheduler's task would load, or null if no file is known for it. */
  public @Nullable Path forTask(MpiFamily likely) {
    for (String candidate : candidates(List.of(), likely.orOther())) {
      Path file = locate(candidate);
      if (file != null) {
        return file;
      }
    }
    return null;
  }

  /** The file that a path, or a name on {@code LD_LIBRARY_PATH}, stands for. */
  public @Nullable Path locate(String library) {
    return library.contains("/") ? Path.of(library) : onPath("LD_LIBRARY_PATH", library);
  }

  /** The real path of the first {@code mpirun} on the {@code PATH}. */
  public @Nullable Path mpirun() {
    return onPath("PATH", "mpirun");
  }

  List<String> candidates(List<Path> daemonHomes, List<MpiFamily> families) {
    List<Path> homes = new ArrayList<>(daemonHomes);
    Path mpirun = mpirun();
    boolean onlySystem = mpirun != null && homeOf(mpirun).equals(SYSTEM);
    if (mpirun != null && !onlySystem) {
      homes.add(homeOf(mpirun));
    }
    for (String variable : HOME_VARIABLES) {
      String home = environment.getOrDefault(variable, "");
      if (!home.isEmpty()) {
        homes.add(Path.of(home));
      }
    }
    Set<String> found = new LinkedHashSet<>();
    for (Path home : homes) {
      families.forEach(family -> found.addAll(installed(home, family.fileNames)));
      found.addAll(installed(home, STANDARD_NAMES));
    }
    for (MpiFamily family : families) {
      if (onlySystem) {
        found.addAll(installed(SYSTEM, family.fileNames));
      }
      found.addAll(family.fileNames);
    }
    found.addAll(STANDARD_NAMES);
    return List.copyOf(found);
  }

  private static Path homeOf(Path program) {
    return program.resolve("../..").normalize();
  }

  private static List<String> installed(Path home, List<String> names) {
    List<String> found = new ArrayList<>();
    for (String directory : LIBRARY_DIRECTORIES) {
      for (String name : names) {
        Path library = home.resolve(directory).resolve(name);
        if (Files.isRegularFile(library)) {
          found.add(library.toString());
        }
      }
    }
    return found;
  }

  private @Nullable Path onPath(String variable, String name) {
    for (String directory : environment.getOrDefault(variable, "").split(":", -1)) {
      Path file = Path.of(directory, name);
      try {
        if (Files.isRegularFile(file)) {
          return file.toRealPath();
        }
      } catch (IOException gone) {
        // The next directory may have one.
      }
    }
    return null;
  }
}
