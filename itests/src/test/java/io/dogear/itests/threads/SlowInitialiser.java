package io.dogear.itests.threads;

import java.io.File;
import mpi.MPI;

/** Computes inside a class initialiser until the test makes the file "go". */
public final class SlowInitialiser {
  private static final class Table {
    static final long SIZE = tabulate();
  }

  private SlowInitialiser() {}

  public static void main(String[] args) {
    MPI.Init(args);
    System.out.println(Table.SIZE > 0);
    MPI.Finalize();
  }

  private static long tabulate() {
    System.err.println(Intermission.BEGUN);
    long size = 1;
    while (size % 1_000_000 != 0 || !new File(Intermission.FILE).exists()) {
      size++;
    }
    return size;
  }
}
