package io.dogear.itests.store;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import mpi.MPI;

/**
 * The program of the fixture with idle thread pools. Its workers have names and thread locals, and
 * rank 1 prints what they have computed before and after the checkpoint.
 */
public final class PoolSampler {
  private static final ThreadLocal<int[]> TASKS = ThreadLocal.withInitial(() -> new int[1]);

  private PoolSampler() {}

  public static void main(String[] args) throws InterruptedException, ExecutionException {
    MPI.Init(args);
    List<String> results = new ArrayList<>();
    try (ExecutorService fixed = Executors.newFixedThreadPool(1);
        ForkJoinPool forkJoin = new ForkJoinPool(2)) {
      for (int step = 0; step < 4; step++) {
        int now = step;
        results.add(fixed.submit(PoolSampler::count).get());
        results.add(forkJoin.submit(() -> Integer.toString(now * now)).get());
        MPI.COMM_WORLD.barrier();
      }
    }
    if (MPI.COMM_WORLD.getRank() == 1) {
      System.out.println(results);
    }
    MPI.Finalize();
  }

  private static String count() {
    return Thread.currentThread().getName() + ":" + ++TASKS.get()[0];
  }
}
