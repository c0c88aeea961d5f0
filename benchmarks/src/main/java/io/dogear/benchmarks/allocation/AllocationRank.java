package io.dogear.benchmarks.allocation;

import mpi.MPI;

/** {@link AllocationWork} as an MPI program. */
public final class AllocationRank {
  private AllocationRank() {}

  /** Runs one rank. */
  public static void main(String[] args) {
    MPI.Init(args);
    AllocationWork.main(args);
    MPI.Finalize();
  }
}
