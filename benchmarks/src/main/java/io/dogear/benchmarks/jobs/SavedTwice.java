package io.dogear.benchmarks.jobs;

import java.lang.ref.Reference;
import java.util.SplittableRandom;
import mpi.MPI;
import org.crac.Core;

/** An MPI program whose ranks each hold this many MiB of random data through two checkpoints. */
public final class SavedTwice {
  private SavedTwice() {}

  /** Runs the rank. */
  public static void main(String[] args) throws Exception {
    MPI.Init(args);
    long[] data =
        new SplittableRandom(MPI.COMM_WORLD.getRank())
            .longs(Long.parseLong(args[0]) << 17)
            .toArray();
    try {
      for (int checkpoint = 0; checkpoint < 2; checkpoint++) {
        MPI.COMM_WORLD.barrier();
        if (MPI.COMM_WORLD.getRank() == 0) {
          Core.checkpointRestore();
        }
      }
      MPI.COMM_WORLD.barrier();
    } finally {
      Reference.reachabilityFence(data);
    }
    MPI.Finalize();
  }
}
