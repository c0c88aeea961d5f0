package io.dogear.ckpt.clock;

import io.dogear.image.threads.ThreadStandIns;
import io.dogear.messaging.call.CurrentRank;
import io.dogear.messaging.call.Rank;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/**
 * What the program calls in place of the JDK's sleeps and clock, so that a rank can be saved while
 * it sleeps, and time goes on across a restart. Only rewritten classes call these methods.
 */
public final class ClockStandIns {
  private static final int MAX_NANOS_OF_MILLI = 999_999;

  private ClockStandIns() {}

  /** Stands for {@link System#nanoTime}. */
  public static long nanoTime() {
    Rank rank = CurrentRank.installed();
    return rank == null ? System.nanoTime() : rank.nanoTime();
  }

  /** Stands for {@link Thread#sleep(long)}. */
  public static void sleep(long millis) throws InterruptedException {
    sleep(millis, 0);
  }

  /** Stands for {@link Thread#sleep(long, int)}. */
  public static void sleep(long millis, int nanos) throws InterruptedException {
    if (millis < 0 || nanos < 0 || nanos > MAX_NANOS_OF_MILLI) {
      Thread.sleep(millis, nanos); // Throws the JDK's own complaint.
    }
    sleep(Duration.ofMillis(millis).plusNanos(nanos));
  }

  /** Stands for {@link TimeUnit#sleep}. */
  public static void sleep(TimeUnit unit, long timeout) throws InterruptedException {
    long nanos = unit.toNanos(timeout);
    if (nanos > 0) {
      sleep(Duration.ofNanos(nanos));
    }
  }

  /** Stands for {@link Thread#sleep(Duration)}. */
  public static void sleep(Duration duration) throws InterruptedException {
    Rank rank = CurrentRank.installed();
    long nanos = TimeUnit.NANOSECONDS.convert(duration);
    if (nanos >= 0 && rank != null && rank.sleepsInCall()) {
      rank.sleep(nanos);
    } else if (nanos >= 0) {
      ThreadStandIns.sleepNanos(nanos);
    }
  }
}
