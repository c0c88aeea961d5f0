package io.dogear.itests.cluster;

import static java.util.Collections.nCopies;

import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/** The native MPIs that the tests run on. {@code .ci/cluster} installs them. */
enum NativeMpi {
  OPEN_MPI_4("/usr/bin/mpirun.openmpi", "--host"),
  MPICH_4("/usr/bin/mpirun.mpich", "-hosts"),
  OPEN_MPI_5(conda("openmpi"), "--host"),
  MPICH_5(conda("mpich"), "-hosts"),
  INTEL_MPI(conda("impi_rt"), "-hosts"),
  MVAPICH(conda("mvapich"), "-hosts");

  final String mpirun;
  private final String hostOption;

  NativeMpi(String mpirun, String hostOption) {
    this.mpirun = mpirun;
    this.hostOption = hostOption;
  }

  /** Whether the machine is meant to have this one: all but the first two need conda-forge. */
  boolean isProvided() {
    return !mpirun.isEmpty();
  }

  /** The launcher's command for hosts such as {@code a:2,b:1}. */
  String on(String hosts) {
    if (this == INTEL_MPI) {
      // It ignores the counts, so each rank's host is named.
      return mpirun
          + " -ppn 1 -hosts "
          + Pattern.compile("(\\w+):(\\d+)")
              .matcher(hosts)
              .replaceAll(m -> String.join(",", nCopies(Integer.parseInt(m.group(2)), m.group(1))));
    }
    return mpirun + " " + hostOption + " " + hosts;
  }

  /** The directory of the installation. */
  Path home() {
    return Path.of(mpirun).getParent().getParent();
  }

  /** The start of a command that runs as it would after a site's {@code module load}. */
  List<String> loaded() {
    String path = "PATH=" + home() + "/bin:/usr/bin:/bin";
    return this != INTEL_MPI
        ? List.of("env", path)
        : List.of(
            "env",
            path,
            "I_MPI_ROOT=" + home(),
            "LD_LIBRARY_PATH=" + home() + "/lib",
            "FI_PROVIDER_PATH=" + home() + "/lib");
  }

  private static String conda(String name) {
    String environments = System.getProperty("dogear.conda", "");
    return environments.isEmpty() ? "" : environments + "/" + name + "/bin/mpirun";
  }
}
