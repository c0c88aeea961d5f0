package io.dogear.messaging.transport.foreign;

import io.dogear.base.thread.ServiceThreads;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What a native launcher says of a process that it started.
 *
 * @param family the likelier family, if the launcher can start both
 * @param size the number of ranks, or 0 if the launcher does not say
 * @param library the user's choice of library, or "" to search for one
 */
public record LauncherEnvironment(MpiFamily family, int rank, int size, String library) {
  /** The environment variable that overrides the search for a library. */
  public static final String LIBRARY_VARIABLE = "DOGEAR_MPI_LIBRARY";

  private record Convention(MpiFamily family, String rank, @Nullable String size) {}

  /**
   * Slurm's comes late, since an mpirun in an allocation starts its daemons with srun. The last is
   * that of Cray's mpiexec, which has no variable for the size.
   */
  private static final List<Convention> CONVENTIONS =
      List.of(
          new Convention(MpiFamily.OPEN_MPI, "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"),
          new Convention(MpiFamily.MPICH, "PMI_RANK", "PMI_SIZE"),
          new Convention(MpiFamily.OPEN_MPI, "FLUX_TASK_RANK", "FLUX_JOB_SIZE"),
          new Convention(MpiFamily.OPEN_MPI, "SLURM_PROCID", "SLURM_STEP_NUM_TASKS"),
          new Convention(MpiFamily.MPICH, "PALS_RANKID", null));

  private static final List<String> LOCAL_RANKS =
      List.of(
          "OMPI_COMM_WORLD_LOCAL_RANK",
          "MPI_LOCALRANKID",
          "PALS_LOCAL_RANKID",
          "FLUX_TASK_LOCAL_ID",
          "SLURM_LOCALID");

  /** Reads a process's environment. Gives null if no launcher started it. */
  public static @Nullable LauncherEnvironment of(Map<String, String> environment) {
    for (Convention convention : CONVENTIONS) {
      String rank = environment.get(convention.rank);
      String size = convention.size == null ? "0" : environment.get(convention.size);
      if (rank != null && size != null) {
        return new LauncherEnvironment(
            convention.family,
            Integer.parseInt(rank),
            Integer.parseInt(size),
            environment.getOrDefault(LIBRARY_VARIABLE, ""));
      }
    }
    return null;
  }

  /** Whether a process is the first that its launcher started on its host, or that is unknown. */
  public static boolean mayBeFirstOnHost(Map<String, String> environment) {
    for (String variable : LOCAL_RANKS) {
      String local = environment.get(variable);
      if (local != null) {
        return local.equals("0");
      }
    }
    return true;
  }

  /** The same, with this size if the launcher has not given one. */
  public LauncherEnvironment expecting(int ranks) {
    return size == 0 ? new LauncherEnvironment(family, rank, ranks, library) : this;
  }

  /**
   * Connects to the other ranks, which all call this together.
   *
   * @param sharedMemory whether ranks on one host use rings
   * @param broken is told, on any thread, that the native MPI has failed, and must not return
   * @throws MpiLibraryException if there is no library, or it is not the launcher's
   */
  public ClusterTransport connect(
      boolean sharedMemory, Consumer<String> broken, ServiceThreads threads) {
    List<String> candidates =
        library.isEmpty()
            ? new LibrarySearch(System.getenv()).forThisProcess(family)
            : List.of(library);
    MpiLibrary mpi = new MpiLibrary(candidates, broken, threads);
    if ((size != 0 && mpi.size() != size) || mpi.rank() != rank) {
      throw new MpiLibraryException(
          "%s does not belong to the launcher: it made this process rank %d of %d, not %d of %d"
              .formatted(mpi.name(), mpi.rank(), mpi.size(), rank, size));
    }
    return new ClusterTransport(mpi, sharedMemory, threads);
  }
}
