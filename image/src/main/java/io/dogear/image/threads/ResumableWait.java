package io.dogear.image.threads;

import static java.util.Objects.requireNonNull;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.base.record.Stateful;
import io.dogear.image.jdk.threads.JdkThreads;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * One of the program's own waits, as a record of what remains of it. A wait comes to a {@link
 * Safepoint} by itself, and hides from the program that it was woken for that.
 */
abstract class ResumableWait implements Stateful {
  static final long FOREVER = Long.MAX_VALUE;

  private long nanos;
  private long startNanos;
  private volatile boolean started;

  ResumableWait(long nanos) {
    this.nanos = nanos;
  }

  /** Starts the wait's clock, unless it is running. */
  final void start() {
    if (!started) {
      startNanos = System.nanoTime();
      started = true;
    }
  }

  /** Waits, and gives the result of the program's call, boxed. */
  final @Nullable Object finish() throws InterruptedException {
    ThreadControl self = ThreadControl.ofCurrentThread();
    start();
    self.waitingIn = this;
    try {
      return await(self);
    } finally {
      self.waitingIn = null;
    }
  }

  abstract @Nullable Object await(ThreadControl self) throws InterruptedException;

  /** The monitor whose waiters must be woken to wake this wait, if any. */
  @Nullable Object monitor() {
    return null;
  }

  final long remainingNanos() {
    return nanos == FOREVER || !started
        ? nanos
        : Math.max(0, nanos - (System.nanoTime() - startNanos));
  }

  /** The time-out for {@link Object#wait(long)}, to which zero means none. */
  private static long timeoutMillis(long nanos) {
    return nanos == FOREVER ? 0 : Math.max(1, Math.ceilDiv(nanos, 1_000_000));
  }

  @Override
  public void saveRecord(RecordWriter out) {
    out.writeLong(remainingNanos());
  }

  @Override
  public void loadRecord(RecordReader in) {
    nanos = in.readLong();
  }

  /** {@link Thread#sleep}. It parks, so that a safepoint can wake it at once. */
  static final class Sleep extends ResumableWait {
    Sleep() {
      this(0);
    }

    Sleep(long nanos) {
      super(nanos);
    }

    @Override
    @Nullable Object await(ThreadControl self) throws InterruptedException {
      boolean tookPermit = false;
      try {
        do {
          Safepoint.stopIn(this);
          if (JdkThreads.isInterrupted(self.thread()) || remainingNanos() == 0) {
            // The JDK throws its own exception, or yields.
            Thread.sleep(Duration.ZERO);
          }
          LockSupport.parkNanos(remainingNanos());
          tookPermit |= remainingNanos() > 0;
        } while (remainingNanos() > 0);
      } finally {
        if (tookPermit) {
          LockSupport.unpark(self.thread());
        }
      }
      return null;
    }
  }

  /** {@link Thread#join}. It gives whether the other thread has ended. */
  static final class Join extends ResumableWait {
    /**
     * Only its end wakes those who join a virtual thread, so they look for a safepoint this often.
     */
    private static final long SLICE_NANOS = 50_000_000;

    private @Nullable Thread target;

    Join() {
      super(0);
    }

    Join(Thread target, long nanos) {
      super(nanos);
      this.target = target;
    }

    Thread target() {
      return requireNonNull(target);
    }

    @Override
    @Nullable Object monitor() {
      return requireNonNull(target).isVirtual() ? null : target;
    }

    @Override
    Object await(ThreadControl self) throws InterruptedException {
      Thread other = requireNonNull(target);
      while (other.isAlive() && remainingNanos() > 0) {
        Safepoint.stopIn(this);
        if (other.isVirtual()) {
          boolean _ = other.join(Duration.ofNanos(Math.clamp(remainingNanos(), 1, SLICE_NANOS)));
        } else {
          // The JVM notifies a platform thread's monitor as the thread ends.
          synchronized (other) {
            if (other.isAlive()) {
              other.wait(timeoutMillis(remainingNanos()));
            }
          }
        }
      }
      return !other.isAlive();
    }

    @Override
    public void saveRecord(RecordWriter out) {
      super.saveRecord(out);
      out.writeReference(target, "the thread that it joins");
    }

    @Override
    public void loadRecord(RecordReader in) {
      super.loadRecord(in);
      target = in.read(Thread.class);
    }
  }

  /**
   * {@link LockSupport#park}. The program's permit is a flag of the thread's, since Dogear both
   * gives and uses up the JVM's permit. An unpark that has no stand-in, as in native code, sets no
   * flag. So any other return counts as an unpark too, unless the thread has just been disturbed.
   */
  static final class Park extends ResumableWait {
    /** After this long a park, none of Dogear's unparks is still on its way. */
    private static final long QUIET_NANOS = 1_000_000_000;

    private @Nullable Object blocker;

    Park() {
      super(0);
    }

    Park(@Nullable Object blocker, long nanos) {
      super(nanos);
      this.blocker = blocker;
    }

    @Override
    @Nullable Object await(ThreadControl self) {
      while (true) {
        Safepoint.stopIn(this);
        if (self.takePermit()) {
          // The JVM's permit that came with the flag may be left.
          self.disturbed = true;
          return null;
        } else if (JdkThreads.isInterrupted(self.thread()) || remainingNanos() == 0) {
          return null;
        }
        long parkedAt = System.nanoTime();
        long nanos = Math.min(remainingNanos(), self.disturbed ? QUIET_NANOS : FOREVER);
        if (nanos == FOREVER) {
          LockSupport.park(blocker);
        } else {
          LockSupport.parkNanos(blocker, nanos);
        }
        if (!self.disturbed) {
          boolean _ = self.takePermit();
          return null;
        } else if (nanos == QUIET_NANOS && System.nanoTime() - parkedAt >= QUIET_NANOS) {
          self.endDisturbance();
        }
      }
    }

    @Override
    public void saveRecord(RecordWriter out) {
      super.saveRecord(out);
      out.writeReference(blocker, "what it is parked for");
    }

    @Override
    public void loadRecord(RecordReader in) {
      super.loadRecord(in);
      blocker = in.readReference();
    }
  }

  /** {@link Object#wait}. */
  static final class MonitorWait extends ResumableWait {
    private @Nullable WaitSet set;
    private long arrival;

    /** Whether the monitor is a thread whose end is yet to notify it. */
    private boolean awaitsEnd;

    /** Whether the JDK or native code has notified the waiter, which they do without a stand-in. */
    private boolean wokenByOthers;

    MonitorWait() {
      super(0);
    }

    /** Joins the wait set of a monitor that the calling thread owns. */
    MonitorWait(Object monitor, long nanos) {
      super(nanos);
      set = WaitSet.of(monitor);
      arrival = set.join();
      awaitsEnd = monitor instanceof Thread && !hasEnded(monitor);
    }

    private static boolean hasEnded(Object thread) {
      return JdkThreads.stateOf((Thread) thread) == Thread.State.TERMINATED;
    }

    @Override
    Object monitor() {
      return requireNonNull(set).monitor();
    }

    @Override
    @SuppressWarnings("WaitNotInLoop")
    @Nullable Object await(ThreadControl self) throws InterruptedException {
      WaitSet waiters = requireNonNull(set);
      try {
        while (true) {
          // The monitor may only be lent, so this must directly follow each real wait.
          Safepoint.stopIn(this, monitor());
          self.restoreInterrupt();
          long remaining = remainingNanos();
          if (waiters.takeNotification(arrival)
              || wokenByOthers
              || (awaitsEnd && hasEnded(monitor()))) {
            return null;
          } else if (Thread.interrupted()) {
            throw new InterruptedException();
          } else if (remaining == 0) {
            return null;
          }
          long wakeUps = waiters.wakeUps();
          self.waitOn(monitor(), timeoutMillis(remaining));
          wokenByOthers = waiters.wakeUps() == wakeUps && !self.swallowedInterrupt;
          self.restoreInterrupt();
        }
      } finally {
        waiters.leave();
      }
    }

    @Override
    public void saveRecord(RecordWriter out) {
      super.saveRecord(out);
      out.writeReference(set, "its wait set");
      out.writeLong(arrival);
      out.writeBoolean(awaitsEnd);
      out.writeBoolean(wokenByOthers);
    }

    @Override
    public void loadRecord(RecordReader in) {
      super.loadRecord(in);
      set = in.read(WaitSet.class);
      arrival = in.readLong();
      awaitsEnd = in.readBoolean();
      wokenByOthers = in.readBoolean();
    }
  }
}
