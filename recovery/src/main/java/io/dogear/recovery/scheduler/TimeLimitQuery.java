package io.dogear.recovery.scheduler;

import io.dogear.recovery.control.EventJournal;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/**
 * Asks the scheduler for the time that is left, until it answers. A thread of its own asks, since a
 * busy scheduler must not hold up the job's start.
 */
public final class TimeLimitQuery {
  private static final Duration FIRST_PAUSE = Duration.ofSeconds(2);
  private static final Duration LONGEST_PAUSE = Duration.ofMinutes(1);

  private TimeLimitQuery() {}

  /** Starts to ask. The answer is told once, unless there is no limit. */
  public static void start(Allocation allocation, Consumer<Duration> answer, EventJournal journal) {
    Thread.ofPlatform()
        .name("dogear-time-limit")
        .daemon()
        .start(() -> ask(allocation, answer, journal));
  }

  private static void ask(Allocation allocation, Consumer<Duration> answer, EventJournal journal) {
    long first = FIRST_PAUSE.toNanos();
    for (long pause = first; ; pause = Math.min(2 * pause, LONGEST_PAUSE.toNanos())) {
      try {
        Duration left = allocation.timeLeft();
        if (left != null) {
          answer.accept(left);
        }
        return;
      } catch (IOException e) {
        if (pause == first) {
          journal.announce(
              "warning",
              "warning: %s's time limit is unknown, and Dogear will ask again: %s"
                  .formatted(allocation.scheduler(), e.getMessage()));
        }
      }
      LockSupport.parkNanos(pause);
    }
  }
}
