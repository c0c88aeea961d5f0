package io.dogear.itests.cluster;

/** The native MPIs that the tests run on. {@code .ci/cluster} installs them. */
enum NativeMpi {
  OPEN_MPI_4("/usr/bin/mpirun.openmpi", "--host"),
  MPICH_4("/usr/bin/mpirun.mpich", "-hosts"),
  OPEN_MPI_5(conda("openmpi"), "--host"),
  MPICH_5(conda("mpich"), "-hosts");

  final String mpirun;
  private final String hostOption;

  NativeMpi(String mpirun, String hostOption) {
    this.mpirun = mpirun;
    this.hostOption = hostOption;
  }

  /** Whether the machine is meant to have this one: the newer two need conda-forge. */
  boolean isProvided() {
    return !mpirun.isEmpty();
  }

  /** The launcher's command for hosts such as {@code a:2,b:1}. */
  String on(String hosts) {
    return mpirun + " " + hostOption + " " + hosts;
  }

  private static String conda(String name) {
    String environments = System.getProperty("dogear.conda", "");
    return environments.isEmpty() ? "" : environments + "/" + name + "/bin/mpirun";
  }
}
