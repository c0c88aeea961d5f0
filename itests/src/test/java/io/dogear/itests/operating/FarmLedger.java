package io.dogear.itests.operating;

import java.io.File;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import mpi.MPI;
import mpi.Status;

/**
 * A task farm with a dispatcher thread, a pool of workers on each rank and a heartbeat. Rank 0's
 * main thread prints the results in the order of their tasks, so a lost or doubled task shows.
 *
 * <p>The arguments are those of {@link Ledger}, with tasks for rounds.
 */
public final class FarmLedger {
  private static final int WORKERS = 2;
  private static final int REQUEST = WORKERS;
  private static final int STEPS = 2_000_000;
  private static final Map<Long, Long> RESULTS = new HashMap<>();

  private FarmLedger() {}

  @SuppressWarnings("FutureReturnValueIgnored") // The heartbeat never ends.
  public static void main(String[] args) throws InterruptedException {
    MPI.InitThread(args, MPI.THREAD_MULTIPLE);
    long tasks = Long.parseLong(args[0]);
    long pauseMillis = Long.parseLong(args[1]) * WORKERS * MPI.COMM_WORLD.getSize();
    File release = new File(args[2]);
    try (ScheduledExecutorService heartbeat = Executors.newScheduledThreadPool(1);
        ExecutorService pool = Executors.newCachedThreadPool()) {
      heartbeat.scheduleAtFixedRate(
          new AtomicLong()::incrementAndGet, 0, 50, TimeUnit.MILLISECONDS);
      for (int number = 0; number < WORKERS; number++) {
        int worker = number;
        pool.execute(() -> work(worker, tasks, pauseMillis, release));
      }
      if (MPI.COMM_WORLD.getRank() == 0) {
        pool.execute(() -> dispatch(tasks));
        for (long task = 1; task <= tasks; task++) {
          System.out.println(task + " " + takeResult(task));
        }
      }
    }
    MPI.Finalize();
  }

  private static void dispatch(long tasks) {
    long next = 1;
    long[] request = new long[3];
    for (int working = MPI.COMM_WORLD.getSize() * WORKERS; working > 0; ) {
      Status asker = MPI.COMM_WORLD.recv(request, 3, MPI.LONG, MPI.ANY_SOURCE, REQUEST);
      synchronized (RESULTS) {
        if (request[1] > 0) {
          RESULTS.merge(request[1], request[2], Long::sum);
          RESULTS.notify();
        }
      }
      long[] task = {next <= tasks ? next++ : 0};
      MPI.COMM_WORLD.send(task, 1, MPI.LONG, asker.getSource(), (int) request[0]);
      working -= task[0] == 0 ? 1 : 0;
    }
  }

  private static long takeResult(long task) throws InterruptedException {
    synchronized (RESULTS) {
      while (!RESULTS.containsKey(task)) {
        RESULTS.wait();
      }
      return RESULTS.remove(task);
    }
  }

  private static void work(int worker, long tasks, long pauseMillis, File release) {
    long[] task = {0};
    for (long result = 0; ; result = compute(task[0])) {
      MPI.COMM_WORLD.send(new long[] {worker, task[0], result}, 3, MPI.LONG, 0, REQUEST);
      MPI.COMM_WORLD.recv(task, 1, MPI.LONG, 0, worker);
      if (task[0] == 0) {
        return;
      }
      try {
        do {
          Thread.sleep(release.exists() ? 0 : pauseMillis);
        } while (task[0] == tasks && !release.exists());
      } catch (InterruptedException e) {
        throw new AssertionError("nothing interrupts a worker", e);
      }
    }
  }

  private static long compute(long task) {
    long state = task;
    for (int step = 0; step < STEPS; step++) {
      state = (state ^ state >>> 29) * 6364136223846793005L + step;
    }
    return state;
  }

  /** What each rank prints in an unbroken run. */
  static List<String> expected(int size, int tasks) {
    StringBuilder text = new StringBuilder();
    for (long task = 1; task <= tasks; task++) {
      text.append(task).append(' ').append(compute(task)).append('\n');
    }
    List<String> outputs = new ArrayList<>(Collections.nCopies(size, ""));
    outputs.set(0, text.toString());
    return outputs;
  }
}
