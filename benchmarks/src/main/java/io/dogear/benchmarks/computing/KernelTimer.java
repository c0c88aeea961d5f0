package io.dogear.benchmarks.computing;

import java.util.function.DoubleSupplier;
import java.util.stream.LongStream;

/**
 * A program that times one kernel and needs nothing of Dogear's. It prints the checksum of the
 * first step, and the median microseconds of a step after the warm-up.
 *
 * <p>Arguments: a {@link Kernel}, and the milliseconds to run, of which the last 40% count.
 */
public final class KernelTimer {
  /** Keeps the compiler from dropping a step's work. */
  @SuppressWarnings("UnusedVariable")
  private static volatile double sink;

  private KernelTimer() {}

  /** Runs the kernel. */
  public static void main(String[] args) {
    DoubleSupplier step = Kernel.valueOf(args[0]).prepare();
    long nanos = Long.parseLong(args[1]) * 1_000_000;
    double checksum = step.getAsDouble();
    long _ = medianNanos(step, nanos * 3 / 5);
    System.out.println(checksum + " " + medianNanos(step, nanos * 2 / 5) / 1e3);
  }

  private static long medianNanos(DoubleSupplier step, long forNanos) {
    LongStream.Builder times = LongStream.builder();
    long start = System.nanoTime();
    long now = start;
    do {
      long before = now;
      sink = step.getAsDouble();
      now = System.nanoTime();
      times.add(now - before);
    } while (now - start < forNanos);
    long[] sorted = times.build().sorted().toArray();
    return sorted[sorted.length / 2];
  }
}
