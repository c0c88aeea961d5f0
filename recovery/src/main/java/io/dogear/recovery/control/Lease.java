package io.dogear.recovery.control;

import com.grack.nanojson.JsonObject;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongPredicate;

/**
 * How long a process of a job may be silent before it counts as dead.
 *
 * <p>A process shows that it lives by <em>beating</em>: it raises a count where others can read it.
 * A rank beats in its report, which the first rank of its host may write for it, and the supervisor
 * in the status and pulse files. A rank halts when it has been unable to beat for a lease. So
 * whoever removes a rank's report and then waits for {@link #takeoverWait} knows that the rank is
 * gone, even on a host that is out of reach. Under a native launcher, a rank also halts when it has
 * seen no beat from the supervisor for a lease. No rule compares the clocks of two hosts.
 */
public record Lease(Duration length) {
  /** The time between the supervisor's beats. No rank beats more often. */
  public static final Duration BEAT = Duration.ofMillis(500);

  // Ranks use this class. Duration's multipliedBy and dividedBy load BigDecimal, which would size
  // the
  // common fork-join pool before the program can.

  /** The shortest lease that a job may have. Any living supervisor beats within it. */
  public static final Lease SHORTEST = new Lease(Duration.ofNanos(4 * BEAT.toNanos()));

  /** Limits all ranks together to 200 writes a second on a shared file system. */
  private static final long BEAT_NANOS_PER_RANK = 5_000_000;

  private static final long POLL_NANOS = 50_000_000;

  /** The time between a rank's beats, in a job of this many ranks. */
  public long rankBeatNanos(int ranks) {
    return Math.min(Math.max(BEAT.toNanos(), ranks * BEAT_NANOS_PER_RANK), length.toNanos() / 4);
  }

  /**
   * How long the rank that reports for a whole host may be silent before the host's other ranks use
   * their own files again. That leaves them at least half a lease for doing so.
   */
  public long relayPatienceNanos(int ranks) {
    return Math.max(2 * rankBeatNanos(ranks), length.toNanos() / 4);
  }

  /** How long after the removal of its report a rank is certain to have halted. */
  public Duration takeoverWait() {
    return length.plusMillis(length.toMillis() / 4);
  }

  /** Whether anyone writes a file within this lease. Returns as soon as that is known. */
  public boolean isRenewedIn(ControlFile file) {
    JsonObject first = file.readSettled();
    for (long start = System.nanoTime(); System.nanoTime() - start < length.toNanos(); ) {
      LockSupport.parkNanos(POLL_NANOS);
      JsonObject now = file.read();
      if (now != null && !now.equals(first)) {
        return true;
      }
    }
    return false;
  }

  /**
   * Starts a thread of the supervisor that calls {@code beat} with 1, 2, 3 and so on, every {@link
   * #BEAT}, until it returns false. With its own thread, a slow commit does not look like death.
   */
  public static void startBeating(String threadName, LongPredicate beat) {
    Runnable beating =
        () -> {
          for (long count = 1; beat.test(count); count++) {
            LockSupport.parkNanos(BEAT.toNanos());
          }
        };
    Thread.ofPlatform().name(threadName).daemon().start(beating);
  }

  /** Begins to follow the beats of one process. */
  public Tracker track(long nowNanos) {
    return new Tracker(length.toNanos(), nowNanos);
  }

  /**
   * Knows when a count of beats last grew. Times are on the caller's clock. A rank adds up its own
   * pauses for that, because a suspension or a garbage collection must not count as silence.
   */
  public static final class Tracker {
    private final long leaseNanos;
    private long highest;
    private long grewAtNanos;

    private Tracker(long leaseNanos, long nowNanos) {
      this.leaseNanos = leaseNanos;
      this.grewAtNanos = nowNanos;
    }

    /** Notes the count. A lower count than before, as from a failed read, is no beat. */
    public void observe(long beats, long nowNanos) {
      if (beats > highest) {
        highest = beats;
        grewAtNanos = nowNanos;
      }
    }

    /** The time since the count last grew, or since tracking began. */
    public long silentNanos(long nowNanos) {
      return nowNanos - grewAtNanos;
    }

    /** Whether the process has been silent for over half a lease, and so has missed two beats. */
    public boolean isOverdue(long nowNanos) {
      return silentNanos(nowNanos) > leaseNanos / 2;
    }

    /** Whether the process has been silent for a whole lease. */
    public boolean hasExpired(long nowNanos) {
      return silentNanos(nowNanos) >= leaseNanos;
    }
  }
}
