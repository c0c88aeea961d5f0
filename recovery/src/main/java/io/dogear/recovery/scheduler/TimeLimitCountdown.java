package io.dogear.recovery.scheduler;

import io.dogear.recovery.control.EventJournal;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Knows the time until the scheduler ends the batch job. A thread of its own asks the scheduler now
 * and then, since a busy scheduler must not hold up the job, and counts down in between.
 *
 * <p>Most schedulers stop a job's clock while they have the job suspended. The thread is then
 * suspended too, so a long gap between its ticks is not counted, and the scheduler is asked anew.
 */
public final class TimeLimitCountdown {
  private static final long TICK_NANOS = Duration.ofSeconds(1).toNanos();
  private static final long LONGEST_TICK_NANOS = Duration.ofSeconds(5).toNanos();
  private static final long FIRST_RETRY_NANOS = Duration.ofSeconds(2).toNanos();
  private static final long LONGEST_RETRY_NANOS = Duration.ofMinutes(1).toNanos();

  /** An administrator may change the limit of a job that is running. */
  private static final long REFRESH_NANOS = Duration.ofMinutes(10).toNanos();

  /** From here on, an answer in whole minutes could take the last checkpoint's time away. */
  private static final Duration NEAR_END = Duration.ofMinutes(5);

  /**
   * The time that was left at some moment.
   *
   * @param countsForNanos how much of the time since then counts at most
   */
  private record Reading(Duration left, long atNanos, long countsForNanos) {
    Duration leftAt(long nowNanos) {
      return left.minusNanos(Math.min(nowNanos - atNanos, countsForNanos));
    }
  }

  private final Allocation allocation;
  private final LongSupplier clock;
  private final Consumer<String> warn;
  private volatile @Nullable Reading reading;
  private boolean hasTried;
  private long askAtNanos;
  private long retryNanos = FIRST_RETRY_NANOS;

  TimeLimitCountdown(Allocation allocation, LongSupplier clock, Consumer<String> warn) {
    this.allocation = allocation;
    this.clock = clock;
    this.warn = warn;
    this.askAtNanos = clock.getAsLong();
  }

  /** Starts to ask and to count. */
  public static TimeLimitCountdown start(Allocation allocation, EventJournal journal) {
    TimeLimitCountdown countdown =
        new TimeLimitCountdown(
            allocation, System::nanoTime, text -> journal.announce("warning", "warning: " + text));
    Runnable ticking =
        () -> {
          while (true) {
            countdown.tick();
            LockSupport.parkNanos(TICK_NANOS);
          }
        };
    Thread.ofPlatform().name("dogear-time-limit").daemon().start(ticking);
    return countdown;
  }

  /** From any thread: the time that is left, or null if there is no limit or none is known. */
  public @Nullable Duration timeLeft() {
    Reading last = reading;
    return last == null ? null : last.leftAt(clock.getAsLong());
  }

  void tick() {
    Reading last = reading;
    boolean wasSuspended = last != null && clock.getAsLong() - last.atNanos > LONGEST_TICK_NANOS;
    boolean isNearEnd = last != null && last.left.compareTo(NEAR_END) < 0;
    if (wasSuspended || (!isNearEnd && clock.getAsLong() - askAtNanos >= 0)) {
      // There is no tick until the answer comes, and all of that time counts.
      note(timeLeft(), Long.MAX_VALUE);
      note(ask(), LONGEST_TICK_NANOS);
    } else {
      note(timeLeft(), LONGEST_TICK_NANOS);
    }
  }

  private void note(@Nullable Duration left, long countsForNanos) {
    reading = left == null ? null : new Reading(left, clock.getAsLong(), countsForNanos);
  }

  /** The scheduler's answer, or if it gives none, the best that is known. */
  private @Nullable Duration ask() {
    boolean isFirst = !hasTried;
    hasTried = true;
    try {
      Duration left = allocation.timeLeft();
      askAtNanos = clock.getAsLong() + REFRESH_NANOS;
      retryNanos = FIRST_RETRY_NANOS;
      return left;
    } catch (IOException e) {
      askAtNanos = clock.getAsLong() + retryNanos;
      retryNanos = Math.min(2 * retryNanos, reading == null ? LONGEST_RETRY_NANOS : REFRESH_NANOS);
      return isFirst ? fallBack(e) : timeLeft();
    }
  }

  private @Nullable Duration fallBack(IOException failure) {
    Duration left = allocation.timeLeftByEnvironment();
    if (left == null) {
      warn.accept(
          "%s's time limit is unknown, and Dogear will ask again: %s"
              .formatted(allocation.scheduler(), failure.getMessage()));
    }
    return left;
  }
}
