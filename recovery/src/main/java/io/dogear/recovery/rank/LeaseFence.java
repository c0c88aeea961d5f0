package io.dogear.recovery.rank;

import io.dogear.base.file.WriteFence;
import io.dogear.recovery.control.Lease;
import io.dogear.store.disk.LocalFiles;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Lets a rank change the program's files only while its lease is known to hold.
 *
 * <p>The {@link LeaseWatchdog} does not count a pause of the whole rank, since the whole job may
 * have been suspended. But the job may also have gone on without this rank. So after a pause, each
 * change waits until the rank has renewed its lease, and a rank that has been replaced halts there.
 *
 * <p>A pause may also begin between that check and the system call. So if another host can take the
 * job over, a {@link KillTimer} runs during each change, and ends the rank if the lease runs out
 * before the change.
 */
final class LeaseFence implements WriteFence {
  private static final long RETRY_NANOS = 20_000_000;

  /** A timer may be this part of a lease late, since a successor waits for a quarter more. */
  private static final int LATENESS_PER_LEASE = 16;

  /** When the lease was last known to hold. The monotonic clock misses a suspension of the host. */
  record Moment(long nanos, long wallMillis) {
    static Moment now() {
      return new Moment(System.nanoTime(), System.currentTimeMillis());
    }

    long ageNanos() {
      return Math.max(
          System.nanoTime() - nanos, (System.currentTimeMillis() - wallMillis) * 1_000_000);
    }
  }

  private final long leaseNanos;
  private final BooleanSupplier needsTimer;
  private final Runnable renew;
  private volatile Moment held = Moment.now();
  private @Nullable KillTimer timer;
  private int changes;

  /** Null until the first change, since finding out would slow the start of every rank. */
  private volatile @Nullable Boolean timed;

  /**
   * For a rank that has just started.
   *
   * @param needsTimer says whether to run the timer, which costs each change two system calls
   * @param renew tries to renew the lease, and halts the rank if the lease has been revoked
   */
  LeaseFence(Lease lease, BooleanSupplier needsTimer, Runnable renew) {
    this.leaseNanos = lease.length().toNanos();
    this.needsTimer = needsTimer;
    this.renew = renew;
  }

  /** Notes that the rank still had its lease this long before a moment. */
  synchronized void renewed(Moment moment, long agoNanos) {
    if (moment.nanos - agoNanos - held.nanos > 0) {
      held = new Moment(moment.nanos - agoNanos, moment.wallMillis - agoNanos / 1_000_000);
      if (changes > 0 && timer != null) {
        var _ = startTimer(timer);
      }
    }
  }

  private boolean isTimed() {
    Boolean known = timed;
    return known != null ? known : decideOnTimer();
  }

  private synchronized boolean decideOnTimer() {
    Boolean known = timed;
    boolean decided = known != null ? known : needsTimer.getAsBoolean();
    timed = decided;
    return decided;
  }

  private long nanosLeft() {
    return leaseNanos - held.ageNanos();
  }

  @Override
  public void enter() {
    while (!tryToEnter()) {
      renew.run();
      if (nanosLeft() < leaseNanos / 4) {
        // The watchdog halts the rank if this lasts.
        LocalFiles.INSTANCE.sleepUntil(System.nanoTime() + RETRY_NANOS);
      }
    }
  }

  /** A change that began at the very end of the lease would run into the timer. */
  private boolean tryToEnter() {
    boolean runsTimer = isTimed();
    if (nanosLeft() < leaseNanos / 4) {
      return false;
    } else if (!runsTimer) {
      return true;
    }
    synchronized (this) {
      timer = timer == null ? new KillTimer() : timer;
      if (changes > 0 || startTimer(timer)) {
        changes++;
        return true;
      }
      timer.stop();
      return false;
    }
  }

  /** Returns false if the rank was paused meanwhile, so that the timer would fire too late. */
  private boolean startTimer(KillTimer kill) {
    long left = nanosLeft();
    if (left <= 0) {
      return false;
    }
    kill.start(left);
    return left - nanosLeft() < leaseNanos / LATENESS_PER_LEASE;
  }

  @Override
  public void leave() {
    if (isTimed()) {
      synchronized (this) {
        if (--changes == 0 && timer != null) {
          timer.stop();
        }
      }
    }
  }
}
