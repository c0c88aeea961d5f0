package io.dogear.itests.operating;

import io.dogear.ckpt.declared.DeclaredState;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import mpi.MPI;

/** A program that waits in the way that its first argument names, for good or for a while. */
public final class Waiting {
  /** Longer than it takes to find a deadlock with the least patience. */
  private static final long SLOW_MILLIS = 4500;

  private Waiting() {}

  private interface Task {
    void run() throws Exception;
  }

  public static void main(String[] args) throws Exception {
    MPI.InitThread(args, MPI.THREAD_MULTIPLE);
    int rank = MPI.COMM_WORLD.getRank();
    switch (args[0]) {
      case "ring" -> ring(rank);
      case "threads" -> threads(rank);
      case "declared" -> declared(rank);
      case "pool" -> leavePool(rank);
      case "heap" -> loseWorkerToFullHeap();
      default -> slowly(rank);
    }
    MPI.Finalize();
  }

  private static void receive(int source, int tag) {
    MPI.COMM_WORLD.recv(new int[1], 1, MPI.INT, source, tag);
  }

  /** Ranks 0 and 1 wait for each other, and any further rank goes to Finalize. */
  private static void ring(int rank) {
    if (rank == 0) {
      MPI.COMM_WORLD.send(new int[1], 1, MPI.INT, 1, 8);
    }
    if (rank < 2) {
      receive(1 - rank, 7);
    }
  }

  private static void threads(int rank) throws Exception {
    int _ = IntStream.range(0, 1000).parallel().sum();
    Executors.newCachedThreadPool().submit(() -> {}).get();
    Executors.newScheduledThreadPool(1).submit(() -> {}).get();
    Object monitor = new Object();
    CountDownLatch never = new CountDownLatch(1);
    Thread.ofVirtual().name("virtual").start(unchecked(never::await));
    Thread receiver = start("receiver", () -> receive(1 - rank, 3));
    synchronized (monitor) {
      start(
          "blocked",
          () -> {
            synchronized (monitor) {
              never.countDown();
            }
          });
      Thread.sleep(200);
      MPI.COMM_WORLD.barrier();
      receiver.join();
    }
  }

  /** Rank 1 stands at a point whenever a checkpoint is wanted, which rank 0 never reaches. */
  private static void declared(int rank) {
    DeclaredState state = DeclaredState.open();
    state.point();
    if (rank == 1) {
      state.point();
    }
    ring(rank);
  }

  private static void leavePool(int rank) {
    if (rank == 1) {
      Executors.newFixedThreadPool(1).execute(() -> {});
    }
  }

  private static void loseWorkerToFullHeap() throws InterruptedException {
    start(
            "filler",
            () -> {
              List<long[]> all = new ArrayList<>();
              while (all.size() < Integer.MAX_VALUE) {
                all.add(new long[1 << 16]);
              }
            })
        .join();
    System.exit(3);
  }

  /** Rank 0 is slow in one way after another, while the other ranks wait for it. */
  private static void slowly(int rank) throws Exception {
    for (Task slow : rank == 0 ? slowTasks() : List.<Task>of()) {
      slow.run();
    }
    MPI.COMM_WORLD.barrier();
  }

  private static List<Task> slowTasks() {
    return List.of(
        () -> System.out.println(new Semaphore(0).tryAcquire(SLOW_MILLIS, TimeUnit.MILLISECONDS)),
        () -> start("sleeper", () -> Thread.sleep(SLOW_MILLIS)).join(),
        Waiting::awaitScheduledTask,
        Waiting::awaitTimer,
        Waiting::awaitChild,
        () -> handOver(Thread.ofPlatform()),
        () -> handOver(Thread.ofVirtual()),
        () -> System.out.println("input?"),
        () -> System.out.println(System.in.read()));
  }

  private static void awaitScheduledTask() throws Exception {
    try (var pool = Executors.newScheduledThreadPool(1)) {
      pool.schedule(() -> {}, SLOW_MILLIS, TimeUnit.MILLISECONDS).get();
    }
    try (ExecutorService pool = Executors.newCachedThreadPool()) {
      CompletableFuture.runAsync(
              () -> {}, CompletableFuture.delayedExecutor(SLOW_MILLIS, TimeUnit.MILLISECONDS, pool))
          .join();
    }
  }

  private static void awaitTimer() throws InterruptedException {
    CountDownLatch done = new CountDownLatch(1);
    Timer timer = new Timer();
    timer.schedule(
        new TimerTask() {
          @Override
          public void run() {
            done.countDown();
          }
        },
        SLOW_MILLIS);
    done.await();
    timer.cancel();
  }

  private static void awaitChild() throws IOException {
    new ProcessBuilder("sleep", Double.toString(SLOW_MILLIS / 1e3)).start().onExit().join();
  }

  /** Two threads take turns, so that both often seem to wait. */
  private static void handOver(Thread.Builder threads) throws InterruptedException {
    long end = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(SLOW_MILLIS);
    Semaphore[] turns = {new Semaphore(1), new Semaphore(0)};
    List<Thread> both = new ArrayList<>();
    for (int own : new int[] {0, 1}) {
      both.add(
          threads.start(
              () -> {
                for (boolean more = true; more; turns[1 - own].release()) {
                  turns[own].acquireUninterruptibly();
                  more = System.nanoTime() - end < 0;
                }
              }));
    }
    for (Thread thread : both) {
      thread.join();
    }
  }

  private static Thread start(String name, Task task) {
    return Thread.ofPlatform().name(name).start(unchecked(task));
  }

  private static Runnable unchecked(Task task) {
    return () -> {
      try {
        task.run();
      } catch (Exception e) {
        throw new IllegalStateException(e);
      }
    };
  }
}
