package io.dogear.benchmarks.ordinary;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.IntStream;

/** Chores that start threads or make them work together. */
final class ThreadChores {
  private static final ThreadLocal<long[]> COUNT = ThreadLocal.withInitial(() -> new long[1]);
  private static final int TASKS = 100;

  private ThreadChores() {}

  static List<Chore> all() {
    Object monitor = new Object();
    ReentrantLock lock = new ReentrantLock();
    return List.of(
        Chore.of("start-thread", _ -> startAndJoin(Thread.ofPlatform())),
        Chore.of("start-virtual-thread", _ -> startAndJoin(Thread.ofVirtual())),
        Chore.prepared("executor", ThreadChores::executor),
        Chore.of("futures", i -> CompletableFuture.supplyAsync(() -> i).join()),
        Chore.of("parallel-stream", _ -> IntStream.range(0, 100_000).parallel().sum()),
        Chore.of("park-with-permit", _ -> parkWithPermit()),
        Chore.of("notify-nobody", _ -> notifyNobody(monitor)),
        Chore.of("lock", _ -> countUnder(lock)),
        Chore.of("thread-local", _ -> COUNT.get()[0]++));
  }

  private static long startAndJoin(Thread.Builder builder) throws InterruptedException {
    Thread thread = builder.start(() -> COUNT.get()[0]++);
    thread.join();
    return thread.threadId();
  }

  private static Chore.Step executor() {
    ExecutorService pool = Executors.newFixedThreadPool(2, Thread.ofPlatform().daemon().factory());
    return _ ->
        IntStream.range(0, TASKS)
            .mapToObj(task -> CompletableFuture.supplyAsync(() -> task, pool))
            .toList()
            .stream()
            .mapToInt(CompletableFuture::join)
            .sum();
  }

  private static long parkWithPermit() {
    LockSupport.unpark(Thread.currentThread());
    LockSupport.park();
    return 0;
  }

  private static long notifyNobody(Object monitor) {
    synchronized (monitor) {
      monitor.notifyAll();
      return COUNT.get()[0]++;
    }
  }

  private static long countUnder(ReentrantLock lock) {
    lock.lock();
    try {
      return COUNT.get()[0]++;
    } finally {
      lock.unlock();
    }
  }
}
