package io.dogear.benchmarks.messaging;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import mpi.MPI;

/**
 * The MPI program that times the cases in a file, and prints each one's name and nanoseconds.
 * {@code peer.c} does the same, with less warming up.
 */
public final class DogearSide {
  private static final long BATCH_NANOS = 20_000_000;

  /** Half a second for the compilers, which the C program does not need. */
  private static final int WARM_BATCHES = 25;

  private static final int TIMED_BATCHES = 7;

  /** With this property set, a case is timed for a second from its first call on. */
  static final String COLD_PROPERTY = "dogear.benchmark.cold";

  private static final long COLD_NANOS = 1_000_000_000;

  private DogearSide() {}

  /** Runs one rank. */
  public static void main(String[] args) throws IOException {
    MPI.Init(args);
    for (String line : Files.readAllLines(Path.of(args[args.length - 1]))) {
      Case spec = Case.fromLine(line);
      Workload workload = new Workload(spec);
      double nanos =
          Boolean.getBoolean(COLD_PROPERTY) ? timeCold(workload.calls()) : time(workload.calls());
      workload.free();
      if (MPI.COMM_WORLD.getRank() == 0) {
        System.out.println(spec.name() + " " + nanos);
      }
    }
    MPI.Finalize();
  }

  private static double time(Runnable calls) {
    long repeats = 1;
    for (int warm = 0; warm < WARM_BATCHES; ) {
      if (slowestRank(calls, repeats) < BATCH_NANOS) {
        repeats *= 2;
      } else {
        warm++;
      }
    }
    long[] batches = new long[TIMED_BATCHES];
    for (int i = 0; i < TIMED_BATCHES; i++) {
      batches[i] = slowestRank(calls, repeats);
    }
    Arrays.sort(batches);
    return (double) batches[TIMED_BATCHES / 2] / repeats;
  }

  private static double timeCold(Runnable calls) {
    long nanos = 0;
    long done = 0;
    for (long repeats = 1; nanos < COLD_NANOS; ) {
      long batch = slowestRank(calls, repeats);
      nanos += batch;
      done += repeats;
      repeats *= batch < BATCH_NANOS / 2 ? 2 : 1;
    }
    return (double) nanos / done;
  }

  private static long slowestRank(Runnable calls, long repeats) {
    MPI.COMM_WORLD.barrier();
    long[] nanos = {-System.nanoTime()};
    for (long i = 0; i < repeats; i++) {
      calls.run();
    }
    nanos[0] += System.nanoTime();
    MPI.COMM_WORLD.allReduce(nanos, 1, MPI.LONG, MPI.MAX);
    return nanos[0];
  }
}
