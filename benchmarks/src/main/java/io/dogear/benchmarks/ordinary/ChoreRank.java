package io.dogear.benchmarks.ordinary;

import mpi.MPI;

/** {@link ChoreTimer} as an MPI program. */
public final class ChoreRank {
  private ChoreRank() {}

  /** Runs one rank. */
  public static void main(String[] args) throws Exception {
    MPI.Init(args);
    ChoreTimer.main(args);
    MPI.Finalize();
  }
}
