package io.dogear.benchmarks.computing;

import mpi.MPI;

/** {@link KernelTimer} as an MPI program. */
public final class KernelRank {
  private KernelRank() {}

  /** Runs one rank. */
  public static void main(String[] args) {
    MPI.Init(args);
    KernelTimer.main(args);
    MPI.Finalize();
  }
}
