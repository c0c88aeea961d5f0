package io.dogear.image.threads;

import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.base.failure.RetryAtNextCallException;
import io.dogear.image.jdk.hotspot.PollHooks;
import io.dogear.image.jdk.threads.JdkThreads;
import io.dogear.image.jdk.type.ClassOrigin;
import io.dogear.image.stack.StackReader;
import java.io.InputStream;
import java.io.PrintStream;
import java.util.List;
import java.util.Properties;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One stop of all the program's threads, as each of those threads sees it. {@link ThreadStopper} is
 * the other side.
 *
 * <p>A thread can read only its own frames. So it comes here from a poll, a wait or a call into
 * Dogear, reads its stack, and stands still until no safepoint is left. A thread whose stack can't
 * be resumed runs on, and tries again later.
 *
 * <p>A thread that is blocked on a monitor reaches no poll. So the monitor's stopped owner
 * <i>lends</i> it, by waiting on it. The blocked thread gets in, stops at the poll right behind the
 * entry, and gives the monitor back by waiting too. It has done nothing under the lock, and is
 * saved as still blocked.
 */
public final class Safepoint {
  private static final long RETRY_NANOS = 500_000;
  private static final long WAIT_MILLIS = 5;
  private static final long MAX_YIELD_NANOS = 50_000_000;

  private static final AtomicReference<@Nullable Safepoint> CURRENT = new AtomicReference<>();

  final Supplier<StackReader> reader;

  /** The monitor that is being lent, if any. */
  volatile @Nullable Object lent;

  /** In a restore: takes over a thread that has just started, at its first poll. */
  private final @Nullable Runnable diverter;

  private final Queue<ThreadControl> holding = new ConcurrentLinkedQueue<>();

  private Safepoint(Supplier<StackReader> reader, @Nullable Runnable diverter) {
    this.reader = reader;
    this.diverter = diverter;
  }

  /** Begins a safepoint, unless one is in progress. */
  static @Nullable Safepoint begin(Supplier<StackReader> reader) {
    Safepoint safepoint = new Safepoint(reader, null);
    return CURRENT.compareAndSet(null, safepoint) ? safepoint : null;
  }

  /** Begins the safepoint at which restored threads arrive. */
  static Safepoint beginRestore(Supplier<StackReader> reader, Runnable diverter) {
    Safepoint safepoint = new Safepoint(reader, diverter);
    CURRENT.set(safepoint);
    return safepoint;
  }

  boolean isInProgress() {
    return equals(CURRENT.get());
  }

  /** Lets all threads go on. */
  void end() {
    PollHooks.disarm();
    CURRENT.compareAndSet(this, null);
    holding.forEach(ThreadControl::disturb);
  }

  /** Whether threads are asked to stop. */
  public static boolean isRequested() {
    return CURRENT.get() != null;
  }

  /** The handler of all polls. */
  static void poll() {
    Safepoint safepoint = CURRENT.get();
    if (safepoint != null && safepoint.diverter != null) {
      safepoint.diverter.run();
    } else if (safepoint != null) {
      safepoint.arrive(null, null);
    }
  }

  /**
   * Stops the calling thread if that is asked for. Only Dogear's frames may lie between the program
   * and this call, and the record must hold all that remains of those frames.
   */
  public static void stopIn(Object call) {
    stopIn(call, null);
  }

  /** As {@link #stopIn(Object)}, for a thread that is waiting on this monitor. */
  static void stopIn(Object call, @Nullable Object waitedOn) {
    Safepoint safepoint = CURRENT.get();
    if (safepoint != null && safepoint.diverter == null) {
      safepoint.arrive(call, waitedOn);
    }
  }

  private void arrive(@Nullable Object call, @Nullable Object waitedOn) {
    ThreadControl self = ThreadControl.ofCurrentThread();
    if (self.inHandler) {
      return;
    }
    Object onLoan = lent;
    Object borrowed = onLoan != null && Thread.holdsLock(onLoan) ? onLoan : null;
    if (borrowed == null
        && (onLoan == null || !self.isPrograms)
        && passes(self, call == null, waitedOn)) {
      return;
    }
    self.runsOnHolding = null;
    self.inHandler = true;
    try {
      Object released = borrowed != null ? borrowed : waitedOn;
      StoppedThread stopped = read(self, call, released);
      if (stopped != null) {
        standStill(self, stopped);
      }
      while (borrowed != null && isLent(borrowed)) {
        self.waitOn(borrowed, 1);
      }
      while (onLoan != null && isLent(onLoan)) {
        // Running on could take this thread into the monitor by a way that has no poll.
        LockSupport.parkNanos(RETRY_NANOS);
        self.disturb();
      }
      if (released != null) {
        WaitSet.passOnNotifications(released, call);
      }
    } finally {
      self.restoreInterrupt();
      self.inHandler = false;
    }
  }

  @SuppressWarnings("ReferenceEquality")
  private static boolean isLent(Object monitor) {
    Safepoint safepoint = CURRENT.get();
    return safepoint != null && safepoint.lent == monitor;
  }

  /** Whether the thread is to go on without trying to stop here. */
  @SuppressWarnings("ReferenceEquality")
  private static boolean passes(ThreadControl self, boolean atPoll, @Nullable Object waitedOn) {
    if (!self.isPrograms
        || (atPoll && (self.waitingIn != null || System.nanoTime() - self.nextTryNanos < 0))) {
      return true;
    }
    List<Object> held = self.runsOnHolding;
    return held != null
        && System.nanoTime() - self.runsOnUntilNanos < 0
        && held.stream().allMatch(monitor -> monitor != waitedOn && Thread.holdsLock(monitor));
  }

  /** The calling thread's state, or null if the thread can't be saved here. */
  @Nullable StoppedThread read(
      ThreadControl self, @Nullable Object call, @Nullable Object released) {
    long start = System.nanoTime();
    self.readingSinceNanos = start;
    self.reading = true;
    try {
      return snapshot(reader.get(), self, call, released, call == null && diverter == null);
    } catch (RuntimeException | Error e) {
      // The program must not see this, not even if the stack or the heap is full.
      self.obstacle =
          e instanceof CheckpointDeclinedException ? e.getMessage() : e.getClass().getName();
      long now = System.nanoTime();
      // Reading may have used up a permit.
      self.disturb();
      self.nextTryNanos = now + Math.clamp(now - start, RETRY_NANOS, 20 * RETRY_NANOS);
      return null;
    } finally {
      self.reading = false;
    }
  }

  static StoppedThread snapshot(
      StackReader reader,
      ThreadControl self,
      @Nullable Object call,
      @Nullable Object released,
      boolean atPoll) {
    StoppedThread stopped =
        new StoppedThread(self.thread(), reader.read(self.origin, atPoll), call, released);
    for (Object monitor : stopped.stack().monitors()) {
      if (self.inHandler && isNeededToSave(monitor)) {
        throw new RetryAtNextCallException(
            "it holds the lock of " + monitor.getClass().getName() + ", which saving needs");
      }
    }
    return stopped;
  }

  private static boolean isNeededToSave(Object monitor) {
    return monitor instanceof PrintStream
        || monitor instanceof ClassLoader
        || monitor instanceof Properties
        || (monitor instanceof InputStream && ClassOrigin.isDogear(monitor.getClass()))
        || (monitor instanceof Class<?> type && ClassOrigin.isJdk(type));
  }

  /** Holds the thread until no safepoint is left, or until it is told to run on. */
  static void standStill(ThreadControl self, StoppedThread stopped) {
    Safepoint joined = null;
    long sinceNanos = System.nanoTime();
    // A safepoint that begins meanwhile either sees the state cleared, or is seen here.
    do {
      self.stopped = stopped;
      for (Safepoint safepoint; (safepoint = CURRENT.get()) != null; joined = safepoint) {
        if (!safepoint.equals(joined)) {
          safepoint.holding.add(self);
        } else if (self.askedToLend != null) {
          lend(self);
        } else if (stopped.released() != null) {
          self.waitOn(stopped.released(), WAIT_MILLIS);
        } else if (self.runsOnHolding != null) {
          break;
        } else {
          pause(self, sinceNanos);
        }
      }
      self.stopped = null;
    } while (isRequested() && (self.runsOnHolding == null || stopped.released() != null));
    // Pausing may have used up a permit that was the program's.
    self.disturb();
  }

  /** In a restore: holds a thread that owns all of its monitors until this safepoint has ended. */
  void awaitEnd(ThreadControl self) {
    holding.add(self);
    while (isInProgress()) {
      // Interrupts are given back only just before the end.
      pause(self, System.nanoTime());
    }
    self.disturb();
  }

  /**
   * Clearing an interrupt in order to park would show to the threads that still run, so an
   * interrupted thread yields. But virtual threads that go on yielding can starve all others.
   */
  @SuppressWarnings("ThreadPriorityCheck")
  private static void pause(ThreadControl self, long sinceNanos) {
    if (!JdkThreads.isInterrupted(self.thread())) {
      LockSupport.park();
    } else if (self.thread().isVirtual() && System.nanoTime() - sinceNanos > MAX_YIELD_NANOS) {
      self.swallowedInterrupt = true;
      boolean _ = Thread.interrupted();
    } else {
      Thread.yield();
    }
  }

  private static void lend(ThreadControl self) {
    self.lending = true;
    for (Object monitor; (monitor = self.askedToLend) != null; ) {
      self.waitOn(monitor, 1);
    }
    self.lending = false;
  }
}
