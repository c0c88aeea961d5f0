package io.dogear.benchmarks.threads;

import io.dogear.benchmarks.computing.Kernel;
import java.util.Arrays;
import java.util.List;
import java.util.function.DoubleSupplier;
import mpi.MPI;

/**
 * An MPI program that runs a step of each single-threaded kernel in turn, for ever, so that a
 * checkpoint finds much compiled code. After each such lap it prints the time in milliseconds, and
 * a checksum.
 */
public final class Laps {
  private Laps() {}

  /** Runs one rank. */
  public static void main(String[] args) {
    MPI.Init(args);
    List<DoubleSupplier> steps =
        Arrays.stream(Kernel.values())
            .filter(kernel -> kernel != Kernel.WAIT_NOTIFY)
            .map(Kernel::prepare)
            .toList();
    while (true) {
      double checksum = 0;
      for (DoubleSupplier step : steps) {
        checksum += step.getAsDouble();
      }
      System.out.println(System.currentTimeMillis() + " " + checksum);
    }
  }
}
