package io.dogear.benchmarks.threads;

import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.Semaphore;
import mpi.MPI;

/**
 * An MPI program whose threads take turns at a stencil, for ever, so that they never compete for a
 * core. After its turn a thread prints its kind and the microseconds that the turn took.
 */
public final class TurnTakers {
  /** The kinds of thread, as they are printed. */
  static final List<String> KINDS = List.of("main", "plain", "executor", "fork-join");

  private static final int CELLS = 4096;
  private static final int SWEEPS = 5_000;
  private static final Semaphore TURN = new Semaphore(1, true);

  private TurnTakers() {}

  /** Runs one rank. */
  public static void main(String[] args) {
    MPI.Init(args);
    Thread.ofPlatform().start(() -> work(KINDS.get(1)));
    Executors.newFixedThreadPool(1).execute(() -> work(KINDS.get(2)));
    new ForkJoinPool(1).execute(() -> work(KINDS.get(3)));
    work(KINDS.get(0));
  }

  /** The hot loop is in the method that never returns, so a resumed thread runs it in a copy. */
  private static void work(String kind) {
    double[] from = new SplittableRandom(1).doubles(CELLS).toArray();
    double[] to = from.clone();
    while (true) {
      TURN.acquireUninterruptibly();
      long start = System.nanoTime();
      for (int sweep = 0; sweep < SWEEPS; sweep++) {
        for (int i = 1; i < CELLS - 1; i++) {
          to[i] = 0.5 * from[i] + 0.25 * (from[i - 1] + from[i + 1]);
        }
        double[] swapped = from;
        from = to;
        to = swapped;
      }
      System.out.println(kind + " " + (System.nanoTime() - start) / 1e3);
      TURN.release();
    }
  }
}
