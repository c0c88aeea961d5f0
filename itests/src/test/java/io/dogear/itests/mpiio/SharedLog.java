package io.dogear.itests.mpiio;

import java.util.concurrent.locks.LockSupport;
import mpi.File;
import mpi.MPI;

/**
 * The ranks other than 0 append numbered records through the shared pointer, half of them in atomic
 * mode. Meanwhile rank 0, which keeps that pointer, makes no MPI call until the file is full.
 */
public final class SharedLog {
  static final String FILE = "log.dat";
  static final int RECORDS = 40;

  private SharedLog() {}

  public static void main(String[] args) {
    MPI.Init(args);
    int rank = MPI.COMM_WORLD.getRank();
    long halfBytes = (MPI.COMM_WORLD.getSize() - 1L) * RECORDS / 2 * 2 * Integer.BYTES;
    File file = new File(MPI.COMM_WORLD, FILE, MPI.MODE_CREATE | MPI.MODE_WRONLY);
    file.setView(0, MPI.INT, MPI.INT, "external32");
    for (int half = 0; half < 2; half++) {
      file.setAtomicity(half == 1);
      for (int i = 0; i < RECORDS / 2 && rank > 0; i++) {
        file.writeShared(new int[] {rank, half * RECORDS / 2 + i}, 2, MPI.INT);
      }
      while (rank == 0 && new java.io.File(FILE).length() < (half + 1) * halfBytes) {
        LockSupport.parkNanos(1_000_000);
      }
    }
    file.close();
    MPI.Finalize();
  }
}
