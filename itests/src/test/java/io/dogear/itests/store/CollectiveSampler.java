package io.dogear.itests.store;

import java.nio.DoubleBuffer;
import java.util.Arrays;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Request;

/**
 * The program of the fixture with collectives under way. While rank 1 is in its {@code
 * Thread.sleep}, it has begun a nonblocking reduction, and rank 0 is blocked in a gather.
 */
public final class CollectiveSampler {
  private CollectiveSampler() {}

  public static void main(String[] args) throws InterruptedException {
    MPI.Init(args);
    int rank = MPI.COMM_WORLD.getRank();
    DoubleBuffer sums = MPI.newDoubleBuffer(2).put(0, rank + 0.25).put(1, rank * 3.0);
    Intracomm other = MPI.COMM_WORLD.dup();
    int[] own = {rank + 5, rank + 7};
    int[] all = new int[4];
    if (rank == 0) {
      MPI.COMM_WORLD.allGather(own, 2, MPI.INT, all, 2, MPI.INT);
      other.iAllReduce(sums, 2, MPI.DOUBLE, MPI.SUM).waitFor();
    } else {
      Request reduction = other.iAllReduce(sums, 2, MPI.DOUBLE, MPI.SUM);
      Thread.sleep(1);
      MPI.COMM_WORLD.allGather(own, 2, MPI.INT, all, 2, MPI.INT);
      reduction.waitFor();
    }
    if (rank == 1) {
      System.out.println(Arrays.toString(all) + " " + sums.get(0) + " " + sums.get(1));
    }
    MPI.Finalize();
  }
}
