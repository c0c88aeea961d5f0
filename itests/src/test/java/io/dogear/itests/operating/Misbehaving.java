package io.dogear.itests.operating;

import io.dogear.itests.CallsOnly;
import java.io.File;
import java.util.concurrent.locks.LockSupport;
import mpi.MPI;

/** Rank 1 does what the first argument says, after one barrier, while rank 0 waits in another. */
public final class Misbehaving {
  private static Object held;

  private Misbehaving() {}

  public static void main(String[] args) throws Exception {
    MPI.Init(args);
    MPI.COMM_WORLD.barrier();
    if (MPI.COMM_WORLD.getRank() == 1) {
      switch (args[0]) {
        case "throw" -> throw new IllegalStateException("the plate has melted");
        case "abort" -> MPI.COMM_WORLD.abort(42);
        case "exit" -> System.exit(137);
        case "leave" -> {
          return;
        }
        case "compute" -> {
          CallsOnly.register();
          while (!new File("go").exists()) {
            LockSupport.parkNanos(10_000_000);
          }
        }
        case "unsavable" -> {
          held = new ProcessBuilder("cat").start();
          while (!new File("go").exists()) {
            Thread.sleep(20);
          }
          ((Process) held).destroy();
        }
        default -> throw new IllegalArgumentException(args[0]);
      }
    }
    MPI.COMM_WORLD.barrier();
    MPI.Finalize();
  }
}
