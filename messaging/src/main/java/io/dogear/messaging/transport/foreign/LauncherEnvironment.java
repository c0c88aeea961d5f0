package io.dogear.messaging.transport.foreign;

import io.dogear.base.thread.ServiceThreads;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What a native launcher says of a process that it started.
 *
 * @param library the user's choice of library, or "" to find the family's
 */
public record LauncherEnvironment(MpiFamily family, int rank, int size, String library) {
  /** The environment variable that overrides the search for a library. */
  public static final String LIBRARY_VARIABLE = "DOGEAR_MPI_LIBRARY";

  private record Convention(MpiFamily family, String rank, String size) {}

  /** Slurm's comes last, since an mpirun in an allocation starts its daemons with srun. */
  private static final List<Convention> CONVENTIONS =
      List.of(
          new Convention(MpiFamily.OPEN_MPI, "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"),
          new Convention(MpiFamily.MPICH, "PMI_RANK", "PMI_SIZE"),
          new Convention(MpiFamily.OPEN_MPI, "SLURM_PROCID", "SLURM_STEP_NUM_TASKS"));

  /** Reads a process's environment. Gives null if no launcher started it. */
  public static @Nullable LauncherEnvironment of(Map<String, String> environment) {
    for (Convention convention : CONVENTIONS) {
      String rank = environment.get(convention.rank);
      String size = environment.get(convention.size);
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

  /**
   * Connects to the other ranks, which all call this together.
   *
   * @param sharedMemory whether ranks on one host use rings
   * @param broken is told, on any thread, that the native MPI has failed, and must not return
   * @throws MpiLibraryException if there is no library, or it is not the launcher's
   */
  public ClusterTransport connect(
      boolean sharedMemory, Consumer<String> broken, ServiceThreads threads) {
    MpiLibrary mpi =
        new MpiLibrary(library.isEmpty() ? family.libraries() : List.of(library), broken);
    if (mpi.size() != size || mpi.rank() != rank) {
      throw new MpiLibraryException(
          "%s does not belong to the launcher: it made this process rank %d of %d, not %d of %d"
              .formatted(mpi.name(), mpi.rank(), mpi.size(), rank, size));
    }
    return new ClusterTransport(mpi, sharedMemory, threads);
  }
}
