package p;

import static java.util.concurrent.TimeUnit.*;
import static p.Work.*;

import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;
import java.util.stream.*;

/** Scenarios on executors, fork-join pools, timers and futures. */
class Pools {
  static long fixedPool(Team team, int n) throws Exception {
    try (ExecutorService pool = Executors.newFixedThreadPool(3, team)) {
      long sum = 0;
      for (Future<Long> each : pool.invokeAll(tasks(n))) sum += each.get();
      return sum;
    }
  }

  static long cachedPool(Team team, int n) throws Exception {
    try (ExecutorService pool = Executors.newCachedThreadPool(team)) {
      CompletionService<Long> service = new ExecutorCompletionService<>(pool);
      long sum = 0;
      List<Callable<Long>> tasks = tasks(n);
      for (int i = 0; i < n + 2; i++) {
        if (i < n) service.submit(tasks.get(i));
        if (i >= 2) sum += service.take().get();
      }
      return sum;
    }
  }

  static long threadPerTask(Team team, int n) throws Exception {
    Semaphore few = new Semaphore(3);
    LongAdder sum = new LongAdder();
    try (ExecutorService pool = Executors.newThreadPerTaskExecutor(team)) {
      for (Callable<Long> task : tasks(n)) {
        few.acquire();
        pool.submit(() -> { sum.add(task.call()); few.release(); return null; });
      }
    }
    return sum.sum();
  }

  private static List<Callable<Long>> tasks(int n) {
    return IntStream.range(0, n).<Callable<Long>>mapToObj(i -> () -> run(() -> item(i))).toList();
  }

  private static final class Range extends RecursiveTask<Long> {
    final int from, to;

    Range(int from, int to) { this.from = from; this.to = to; }

    @Override
    protected Long compute() {
      if (to - from == 1) return item(from);
      ForkJoinTask<Long> left = new Range(from, (from + to) / 2).fork();
      return new Range((from + to) / 2, to).compute() + left.join();
    }
  }

  static long forkJoin(Team team, int n) {
    try (ForkJoinPool pool = new ForkJoinPool(3)) {
      return pool.invoke(new Range(0, n));
    }
  }

  static long parallelStream(Team team, int n) throws Exception {
    try (ForkJoinPool pool = new ForkJoinPool(3)) {
      return pool.submit(() -> streamed(n)).get();
    }
  }

  private static long streamed(int n) {
    return IntStream.range(0, n).parallel().mapToObj(Work::item).collect(Collectors.summingLong(value -> value));
  }

  /** The common pool's workers outlive the program, so this needs a JVM of its own. */
  static long commonPool(Team team, int n) throws Exception {
    CompletableFuture<Long> late = CompletableFuture.supplyAsync(
        () -> fixedPool(n), CompletableFuture.delayedExecutor(n, MILLISECONDS));
    long sum = team.sum(2, member -> streamed(n));
    return sum - late.orTimeout(1, HOURS).join();
  }

  /** The pool's threads inherit the thread group of its maker. */
  private static long fixedPool(int n) {
    try (ExecutorService pool = Executors.newFixedThreadPool(2)) {
      return run(() -> pool.submit(() -> IntStream.range(0, n).mapToLong(Work::computed).sum()).get());
    }
  }

  static long futures(Team team, int n) {
    try (ExecutorService pool = Executors.newFixedThreadPool(2, team)) {
      CompletableFuture<Long> start = new CompletableFuture<>(), sum = start;
      for (int i = 0; i < n; i++) {
        int index = i;
        sum = switch (i % 3) {
          case 0 -> sum.thenApply(before -> before + item(index));
          case 1 -> sum.thenCombine(CompletableFuture.supplyAsync(() -> item(index), pool), Long::sum);
          default -> sum.thenComposeAsync(before -> CompletableFuture.supplyAsync(() -> before + item(index), pool), pool);
        };
      }
      start.complete(0L);
      return sum.join();
    }
  }

  /** Tasks must neither run early nor twice, while a periodic one runs until it is cancelled. */
  static long scheduled(Team team, int n) throws Exception {
    try (ScheduledExecutorService pool = n % 2 == 0 ? Executors.newScheduledThreadPool(2, team) : new ForkJoinPool(2)) {
      CountDownLatch beats = new CountDownLatch(10);
      Future<?> heart = pool.scheduleWithFixedDelay(beats::countDown, 0, 3, MILLISECONDS);
      List<Future<Long>> futures = new ArrayList<>();
      for (int i = 0; i < n; i++) {
        int index = i;
        long due = System.nanoTime() + MILLISECONDS.toNanos(2 * i);
        futures.add(pool.schedule(() -> run(() -> {
          check(System.nanoTime() - due >= 0, "a scheduled task ran early");
          return item(index);
        }), 2 * i, MILLISECONDS));
      }
      long sum = 0;
      for (Future<Long> each : futures) sum += each.get();
      beats.await();
      heart.cancel(false);
      // The orderly shutdown of a fork-join pool can miss that its scheduler has just gone idle.
      pool.shutdownNow();
      return sum;
    }
  }

  static long timer(Team team, int n) throws Exception {
    Timer timer = new Timer(team == Team.DAEMON);
    BlockingQueue<Long> results = new LinkedBlockingQueue<>();
    long sum = 0;
    for (int i = 0; i < n + 2; i++) {
      int index = i;
      if (i < n) timer.schedule(new TimerTask() { @Override public void run() { results.add(item(index)); } }, 3);
      if (i >= 2) sum += results.take();
    }
    timer.cancel();
    check(results.isEmpty(), "a timer's task ran twice");
    return sum;
  }
}
