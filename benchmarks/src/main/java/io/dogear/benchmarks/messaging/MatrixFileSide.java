package io.dogear.benchmarks.messaging;

import java.nio.DoubleBuffer;
import java.util.Arrays;
import mpi.CartComm;
import mpi.Datatype;
import mpi.File;
import mpi.MPI;

/**
 * The MPI program that writes a block-cyclic matrix to one file, reads it back, and prints the
 * median seconds of each. {@code matrix-file.c} does the same. The arguments are the file, the
 * order of the matrix and the order of a block.
 */
public final class MatrixFileSide {
  private static final int WARM_PASSES = 1;
  private static final int TIMED_PASSES = 3;

  private MatrixFileSide() {}

  /** Runs one rank. */
  public static void main(String[] args) {
    MPI.Init(args);
    int rank = MPI.COMM_WORLD.getRank();
    int ranks = MPI.COMM_WORLD.getSize();
    Datatype share = share(rank, ranks, Integer.parseInt(args[1]), Integer.parseInt(args[2]));
    int count = share.getSize();
    DoubleBuffer out = MPI.newDoubleBuffer(count);
    DoubleBuffer in = MPI.newDoubleBuffer(count);
    double[] writes = new double[WARM_PASSES + TIMED_PASSES];
    double[] reads = new double[writes.length];
    for (int pass = 0; pass < writes.length; pass++) {
      for (int i = 0; i < count; i++) {
        out.put(i, (double) i * ranks + rank);
        in.put(i, 0);
      }
      writes[pass] = seconds(args[0], share, out, true);
      reads[pass] = seconds(args[0], share, in, false);
      if (!in.equals(out)) {
        throw new IllegalStateException("rank " + rank + " has read other values than it wrote");
      } else if (rank == 0) {
        File.delete(args[0]);
      }
    }
    if (rank == 0) {
      System.out.println(median(writes) + " " + median(reads));
    }
    MPI.Finalize();
  }

  /** The longer side of the grid divides the columns, so that the ranks' pieces interleave. */
  private static Datatype share(int rank, int ranks, int order, int block) {
    int[] dims = new int[2];
    CartComm.createDims(ranks, dims);
    return Datatype.createDarray(
        ranks,
        rank,
        new int[] {order, order},
        new int[] {MPI.DISTRIBUTE_CYCLIC, MPI.DISTRIBUTE_CYCLIC},
        new int[] {block, block},
        new int[] {dims[1], dims[0]},
        MPI.ORDER_C,
        MPI.DOUBLE);
  }

  /** The slowest rank's time to open the file, move the matrix, and close the file. */
  private static double seconds(String name, Datatype share, DoubleBuffer values, boolean writes) {
    MPI.COMM_WORLD.barrier();
    double[] seconds = {-MPI.wtime()};
    File file =
        new File(
            MPI.COMM_WORLD, name, writes ? MPI.MODE_CREATE | MPI.MODE_WRONLY : MPI.MODE_RDONLY);
    file.setView(0, MPI.DOUBLE, share, "native");
    if (writes) {
      file.writeAll(values, values.capacity(), MPI.DOUBLE);
    } else {
      file.readAll(values, values.capacity(), MPI.DOUBLE);
    }
    file.close();
    seconds[0] += MPI.wtime();
    MPI.COMM_WORLD.allReduce(seconds, 1, MPI.DOUBLE, MPI.MAX);
    return seconds[0];
  }

  private static double median(double[] passes) {
    Arrays.sort(passes, WARM_PASSES, passes.length);
    return passes[WARM_PASSES + TIMED_PASSES / 2];
  }
}
