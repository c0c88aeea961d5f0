package io.dogear.examples;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import mpi.MPI;
import mpi.Status;

/**
 * Estimates pi with a task farm. A dispatcher thread on rank 0 hands out tasks, and a pool of
 * worker threads on every rank computes them. No thread needs to reach an MPI call for the job to
 * be saved, however long a task takes.
 *
 * <p>Usage: {@code ThreadedTaskFarm TASKS SAMPLES_PER_TASK}
 */
public final class ThreadedTaskFarm {
  private static final int DISPATCHER = 0;
  private static final int WORKERS_PER_RANK = 2;
  private static final long NO_TASK = -1;

  /** Replies have the asking worker's number as their tag, so requests need another. */
  private static final int REQUEST = WORKERS_PER_RANK;

  private ThreadedTaskFarm() {}

  /** Runs one rank. */
  public static void main(String[] args) throws InterruptedException, ExecutionException {
    MPI.InitThread(args, MPI.THREAD_MULTIPLE);
    long tasks = Long.parseLong(args[0]);
    long samples = Long.parseLong(args[1]);
    boolean dispatches = MPI.COMM_WORLD.getRank() == DISPATCHER;
    FutureTask<Long> hits = new FutureTask<>(() -> dispatch(tasks));
    if (dispatches) {
      Thread.ofPlatform().name("dispatcher").start(hits);
    }
    try (ExecutorService pool = Executors.newFixedThreadPool(WORKERS_PER_RANK)) {
      List<Future<?>> workers = new ArrayList<>();
      for (int number = 0; number < WORKERS_PER_RANK; number++) {
        int worker = number;
        workers.add(pool.submit(() -> work(worker, samples)));
      }
      for (Future<?> worker : workers) {
        worker.get();
      }
    }
    if (dispatches) {
      System.out.println("pi is about " + 4.0 * hits.get() / (tasks * samples));
    }
    MPI.Finalize();
  }

  /** Answers requests until every worker has been told to stop, and gives the sum of their hits. */
  private static long dispatch(long tasks) {
    long hits = 0;
    long next = 0;
    long[] workerAndHits = new long[2];
    for (int working = MPI.COMM_WORLD.getSize() * WORKERS_PER_RANK; working > 0; ) {
      Status asker = MPI.COMM_WORLD.recv(workerAndHits, 2, MPI.LONG, MPI.ANY_SOURCE, REQUEST);
      hits += workerAndHits[1];
      long[] task = {next < tasks ? next++ : NO_TASK};
      MPI.COMM_WORLD.send(task, 1, MPI.LONG, asker.getSource(), (int) workerAndHits[0]);
      if (task[0] == NO_TASK) {
        working--;
      }
    }
    return hits;
  }

  /** Each request for a task carries the result of the task before it. */
  private static void work(int worker, long samples) {
    long[] task = new long[1];
    for (long hits = 0; ; hits = countHits(task[0], samples)) {
      MPI.COMM_WORLD.send(new long[] {worker, hits}, 2, MPI.LONG, DISPATCHER, REQUEST);
      MPI.COMM_WORLD.recv(task, 1, MPI.LONG, DISPATCHER, worker);
      if (task[0] == NO_TASK) {
        return;
      }
    }
  }

  /** How many of a task's random points in the unit square lie inside the unit circle. */
  public static long countHits(long task, long samples) {
    SplittableRandom random = new SplittableRandom(task);
    long hits = 0;
    for (long sample = 0; sample < samples; sample++) {
      double x = random.nextDouble();
      double y = random.nextDouble();
      hits += x * x + y * y < 1 ? 1 : 0;
    }
    return hits;
  }
}
