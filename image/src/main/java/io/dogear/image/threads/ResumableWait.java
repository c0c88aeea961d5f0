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

  /** How long a wait that nothing can wake early goes without looking for a safepoint. */
  static final long SLICE_NANOS = 50_000_000;

  private long nanos;
  private long startNanos;
  private volatile boolean started;

  ResumableWait(long nanos) {
    this.nanos = nanos;
  }

  /** Waits, and gives the result of the program's call, boxed. */
  final @Nullable Object finish() throws InterruptedException {
    ThreadControl self = ThreadControl.ofCurrentThread();
    startNanos = System.nanoTime();
    started = true;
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

  @Override
  public void saveRecord(RecordWriter out) {
    out.writeLong(remainingNanos());
  }

  @Override
  public void loadRecord(RecordReader in) {
    nanos = in.readLong();
  }

  /** {@link Thread#sleep}. */
  static final class Sleep extends ResumableWait {
    Sleep() {
      this(0);
    }

    Sleep(long nanos) {
      super(nanos);
    }

    @Override
    @Nullable Object await(ThreadControl self) throws InterruptedException {
      do {
        Safepoint.stopIn(this);
        if (self.thread().isVirtual()
            && remainingNanos() > 0
            && !Thread.currentThread().isInterrupted()) {
          // There may be too many to wake each of them for every slice.
          LockSupport.parkNanos(remainingNanos());
        } else {
          Thread.sleep(Duration.ofNanos(Math.min(remainingNanos(), SLICE_NANOS)));
        }
      } while (remainingNanos() > 0);
      if (self.thread().isVirtual()) {
        // As the JDK's own sleep does, since parking may have used up a permit.
        LockSupport.unpark(self.thread());
      }
      return null;
    }
  }

  /** {@link Thread#join}. It gives whether the other thread has ended. */
  static final class Join extends ResumableWait {
    private @Nullable Thread target;

    Join() {
      super(0);
    }

    Join(Thread target, long nanos) {
      super(nanos);
      this.target = target;
    }

    @Override
    Object await(ThreadControl self) throws InterruptedException {
      Thread other = requireNonNull(target);
      while (other.isAlive() && remainingNanos() > 0) {
        Safepoint.stopIn(this);
        boolean _ = other.join(Duration.ofNanos(Math.clamp(remainingNanos(), 1, SLICE_NANOS)));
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

  /** {@link LockSupport#park}. */
  static final class Park extends ResumableWait {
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
      boolean needless;
      do {
        Safepoint.stopIn(this);
        long remaining = remainingNanos();
        if (remaining == FOREVER) {
          LockSupport.park(blocker);
        } else {
          LockSupport.parkNanos(blocker, remaining);
        }
        needless = self.disturbed && !self.permit && !JdkThreads.isInterrupted(self.thread());
        if (self.disturbed && !Safepoint.mayStillUnpark()) {
          self.disturbed = false;
        }
      } while (needless && remainingNanos() > 0);
      self.permit = false;
      return null;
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

    MonitorWait() {
      super(0);
    }

    /** Joins the wait set of a monitor that the calling thread owns. */
    MonitorWait(Object monitor, long nanos) {
      super(nanos);
      set = WaitSet.of(monitor);
      arrival = set.join();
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
        boolean wokenByOthers = false;
        while (true) {
          // The monitor may only be lent, so this must directly follow each real wait.
          Safepoint.stopIn(this, monitor());
          self.restoreInterrupt();
          long remaining = remainingNanos();
          if (waiters.takeNotification(arrival) || wokenByOthers) {
            return null;
          } else if (Thread.interrupted()) {
            throw new InterruptedException();
          } else if (remaining == 0) {
            return null;
          }
          long wakeUps = waiters.wakeUps();
          self.waitOn(monitor(), remaining == FOREVER ? 0 : Math.ceilDiv(remaining, 1_000_000));
          // The JDK and native code notify without a stand-in.
          wokenByOthers =
              (waiters.wakeUps() == wakeUps && !self.swallowedInterrupt)
                  || (monitor() instanceof Thread thread
                      && JdkThreads.stateOf(thread) == Thread.State.TERMINATED);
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
    }

    @Override
    public void loadRecord(RecordReader in) {
      super.loadRecord(in);
      set = in.read(WaitSet.class);
      arrival = in.readLong();
    }
  }
}
