package io.dogear.image.threads;

import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * What the program calls in place of the JDK's waits, so that a waiting thread can be saved and
 * never sees a needless wake-up. Only rewritten classes call these methods. Each leaves a bad
 * argument to the JDK's own method, which throws.
 */
@SuppressWarnings("WaitNotInLoop")
public final class ThreadStandIns {
  private static final int MAX_NANOS_OF_MILLI = 999_999;

  private ThreadStandIns() {}

  /** Sleeps as {@link Thread#sleep} does. */
  public static void sleepNanos(long nanos) throws InterruptedException {
    new ResumableWait.Sleep(nanos).finish();
  }

  /** Stands for {@link Object#wait()}. */
  public static void wait(Object monitor) throws InterruptedException {
    wait(monitor, 0, 0);
  }

  /** Stands for {@link Object#wait(long)}. */
  public static void wait(Object monitor, long millis) throws InterruptedException {
    wait(monitor, millis, 0);
  }

  /** Stands for {@link Object#wait(long, int)}. */
  public static void wait(Object monitor, long millis, int nanos) throws InterruptedException {
    if (!isTime(millis, nanos) || !Thread.holdsLock(monitor)) {
      monitor.wait(millis, nanos);
    }
    new ResumableWait.MonitorWait(monitor, timeout(millis, nanos)).finish();
  }

  /** Stands for {@link TimeUnit#timedWait}. */
  public static void timedWait(TimeUnit unit, Object monitor, long timeout)
      throws InterruptedException {
    if (timeout > 0) {
      wait(monitor, Math.ceilDiv(unit.toNanos(timeout), 1_000_000));
    }
  }

  /** Stands for {@link Object#notify}. */
  public static void notify(Object monitor) {
    monitor.notify();
    WaitSet.notified(monitor, 1);
  }

  /** Stands for {@link Object#notifyAll}. */
  public static void notifyAll(Object monitor) {
    monitor.notifyAll();
    WaitSet.notified(monitor, Integer.MAX_VALUE);
  }

  /** Stands for {@link Thread#join()}. */
  public static void join(Thread thread) throws InterruptedException {
    join(thread, 0, 0);
  }

  /** Stands for {@link Thread#join(long)}. */
  public static void join(Thread thread, long millis) throws InterruptedException {
    join(thread, millis, 0);
  }

  /** Stands for {@link Thread#join(long, int)}. */
  public static void join(Thread thread, long millis, int nanos) throws InterruptedException {
    if (!isTime(millis, nanos)) {
      thread.join(millis, nanos);
    }
    new ResumableWait.Join(thread, timeout(millis, nanos)).finish();
  }

  /** Stands for {@link Thread#join(Duration)}. */
  public static boolean join(Thread thread, Duration duration) throws InterruptedException {
    if (!thread.isAlive() || !duration.isPositive()) {
      return thread.join(duration);
    }
    return Boolean.TRUE.equals(
        new ResumableWait.Join(thread, TimeUnit.NANOSECONDS.convert(duration)).finish());
  }

  /** Stands for {@link TimeUnit#timedJoin}. */
  public static void timedJoin(TimeUnit unit, Thread thread, long timeout)
      throws InterruptedException {
    if (timeout > 0) {
      new ResumableWait.Join(thread, unit.toNanos(timeout)).finish();
    }
  }

  /** Stands for {@link LockSupport#park()}. */
  public static void park() throws InterruptedException {
    park(LockSupport.getBlocker(Thread.currentThread()));
  }

  /** Stands for {@link LockSupport#park(Object)}. */
  public static void park(@Nullable Object blocker) throws InterruptedException {
    parkNanos(blocker, ResumableWait.FOREVER);
  }

  /** Stands for {@link LockSupport#parkNanos(long)}. */
  public static void parkNanos(long nanos) throws InterruptedException {
    parkNanos(LockSupport.getBlocker(Thread.currentThread()), nanos);
  }

  /** Stands for {@link LockSupport#parkNanos(Object, long)}. */
  public static void parkNanos(@Nullable Object blocker, long nanos) throws InterruptedException {
    if (nanos > 0) {
      new ResumableWait.Park(blocker, nanos).finish();
    }
  }

  /** Stands for {@link LockSupport#parkUntil(long)}. */
  public static void parkUntil(long epochMillis) throws InterruptedException {
    parkUntil(LockSupport.getBlocker(Thread.currentThread()), epochMillis);
  }

  /** Stands for {@link LockSupport#parkUntil(Object, long)}. */
  public static void parkUntil(@Nullable Object blocker, long epochMillis)
      throws InterruptedException {
    long now = System.currentTimeMillis();
    parkNanos(blocker, epochMillis <= now ? 1 : TimeUnit.MILLISECONDS.toNanos(epochMillis - now));
  }

  /** Stands for {@link LockSupport#unpark}. */
  public static void unpark(@Nullable Thread thread) {
    if (thread != null && thread.isAlive()) {
      ThreadControl.of(thread).givePermit();
      LockSupport.unpark(thread);
    }
  }

  /** Stands for {@link ReferenceQueue#remove()}. */
  public static @Nullable Reference<?> remove(ReferenceQueue<?> queue) throws InterruptedException {
    return queue.getClass() == ReferenceQueue.class ? remove(queue, 0) : queue.remove();
  }

  /** Stands for {@link ReferenceQueue#remove(long)}. A subclass may have its own way to wait. */
  public static @Nullable Reference<?> remove(ReferenceQueue<?> queue, long millis)
      throws InterruptedException {
    return queue.getClass() == ReferenceQueue.class && millis >= 0
        ? (Reference<?>) new QueueWait(queue, timeout(millis, 0)).finish()
        : queue.remove(millis);
  }

  private static boolean isTime(long millis, int nanos) {
    return millis >= 0 && nanos >= 0 && nanos <= MAX_NANOS_OF_MILLI;
  }

  /** A time-out of zero means none. */
  private static long timeout(long millis, int nanos) {
    long whole = TimeUnit.MILLISECONDS.toNanos(millis);
    return (millis == 0 && nanos == 0) || whole > Long.MAX_VALUE - nanos
        ? ResumableWait.FOREVER
        : whole + nanos;
  }
}
