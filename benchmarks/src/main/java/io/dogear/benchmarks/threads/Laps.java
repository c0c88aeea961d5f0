package io.dogear.benchmarks.threads;

import io.dogear.benchmarks.computing.Kernel;
import java.util.Arrays;
import java.util.List;
import java.util.function.DoubleSupplier;
import mpi.MPI;

/**
 * An MPI program that runs a step of each {@link Kernel} that its arguments name in turn, for ever.
 * After each such lap it prints the time in milliseconds, and a checksum.
 */
public final class Laps {
  private Laps() {}

  /** Runs one rank. */
  public static void main(String[] args) {
    MPI.Init(args);
    List<DoubleSupplier> steps =
        Arrays.stream(args).map(Kernel::valueOf).map(Kernel::prepare).toList();
    while (true) {
      double checksum = 0;
      for (DoubleSupplier step : steps) {
        checksum += step.getAsDouble();
      }
      System.out.println(System.currentTimeMillis() + " " + checksum);
    }
  }
}
