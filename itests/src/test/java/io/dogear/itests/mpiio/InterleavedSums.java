package io.dogear.itests.mpiio;

import mpi.Datatype;
import mpi.File;
import mpi.MPI;

/**
 * The ranks add to the ints of an existing file, pass after pass. Int i belongs to rank i mod
 * (ranks + 1), so every piece is one int and some ints belong to no rank. A write that a restart
 * repeats, loses or fails to undo shows in the sums. The arguments are the ints of each rank and
 * the passes.
 */
public final class InterleavedSums {
  static final String FILE = "sums.dat";

  private InterleavedSums() {}

  public static void main(String[] args) {
    MPI.Init(args);
    int rank = MPI.COMM_WORLD.getRank();
    int[] values = new int[Integer.parseInt(args[0])];
    File file = new File(MPI.COMM_WORLD, FILE, MPI.MODE_RDWR);
    Datatype own =
        Datatype.createResized(MPI.INT, 0, Integer.BYTES * (MPI.COMM_WORLD.getSize() + 1));
    file.setView((long) Integer.BYTES * rank, MPI.INT, own, "external32");
    for (int pass = 0; pass < Integer.parseInt(args[1]); pass++) {
      if (pass % 2 == 0) {
        file.readAt(0, values, values.length, MPI.INT);
      } else {
        file.readAtAll(0, values, values.length, MPI.INT);
      }
      for (int i = 0; i < values.length; i++) {
        values[i] = 31 * values[i] + pass + rank + 1;
      }
      if (pass % 2 == 0) {
        file.writeAt(0, values, values.length, MPI.INT);
      } else {
        file.writeAtAll(0, values, values.length, MPI.INT);
      }
    }
    file.close();
    MPI.Finalize();
  }
}
