package p;

import static p.Work.*;

import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.locks.*;

/** Ways to run one part of a program inside a context, or two parts side by side. */
class Nesting {
  private static final ThreadLocal<Object> LOCAL = new ThreadLocal<>();
  private static final ScopedValue<Object> SCOPED = ScopedValue.newInstance();

  static long inMonitor(Body body) throws Exception {
    Object monitor = new Object();
    synchronized (monitor) {
      long result = body.run();
      check(Thread.holdsLock(monitor), "a monitor was lost");
      return result;
    }
  }

  static long inLock(Body body) throws Exception {
    ReentrantReadWriteLock lock = new ReentrantReadWriteLock();
    lock.writeLock().lock();
    lock.readLock().lock();
    long result = body.run();
    check(lock.isWriteLockedByCurrentThread() && lock.getReadHoldCount() == 1, "a lock was lost");
    return result;
  }

  static long withThreadLocal(Body body) throws Exception {
    Object outer = LOCAL.get(), value = new Object();
    LOCAL.set(value);
    long result = body.run();
    check(LOCAL.get() == value, "a thread local was lost");
    LOCAL.set(outer);
    return result;
  }

  static long withScopedValue(Body body) throws Exception {
    Object outer = SCOPED.orElse(SCOPED), value = new Object();
    long result = ScopedValue.where(SCOPED, value).call(() -> {
      long inner = body.run();
      check(SCOPED.get() == value, "a scoped value was lost");
      return inner;
    });
    check(SCOPED.orElse(SCOPED) == outer, "a scoped value outlived its scope");
    return result;
  }

  static long inStream(Body body) {
    return List.of(body).stream().mapToLong(Work::run).sum();
  }

  static long onThreads(Team team, Body left, Body right) throws Exception {
    return team.sum(2, member -> member == 0 ? left.run() : right.run());
  }

  static long onExecutor(Team team, Body left, Body right) throws Exception {
    try (ExecutorService pool = Executors.newSingleThreadExecutor(team)) {
      Future<Long> other = pool.submit(() -> run(left));
      return right.run() + other.get();
    }
  }

  static long asFuture(Team team, Body left, Body right) throws Exception {
    var other = CompletableFuture.supplyAsync(() -> run(left), task -> team.newThread(task).start());
    return other.thenCombine(CompletableFuture.completedFuture(right.run()), Long::sum).get();
  }
}
