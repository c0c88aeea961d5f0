package io.dogear.ckpt.activity;

import io.dogear.messaging.engine.ChannelCounts;
import org.jspecify.annotations.Nullable;

/** Turns a series of looks at one rank into its {@link Standstill}. It has no clock of its own. */
public final class StandstillTracker {
  /**
   * One look at a rank in which every thread waits.
   *
   * @param marks equal in two looks only if no thread has left its wait between them
   * @param checkedNanos a time since which every thread has tested whether its wait is over
   * @param channels counted after that time
   */
  public record Look(
      Object marks, long checkedNanos, boolean needsMessage, ChannelCounts channels) {}

  private final long settleNanos;
  private @Nullable Look last;
  private long waitingSinceNanos;
  private long quietSinceNanos;

  /**
   * A tracker for a rank that has not been looked at.
   *
   * @param settleNanos how long after the last frame a waiting call may still act by itself
   */
  public StandstillTracker(long settleNanos) {
    this.settleNanos = settleNanos;
  }

  /** Takes in a look, or null if some thread can go on. The time is that of the look's end. */
  public @Nullable Standstill observe(@Nullable Look look, long nowNanos) {
    Look before = last;
    last = look;
    if (look == null) {
      return null;
    }
    if (before == null || !before.marks.equals(look.marks)) {
      waitingSinceNanos = nowNanos;
      quietSinceNanos = nowNanos;
    } else if (!before.channels.equals(look.channels)) {
      quietSinceNanos = nowNanos;
    }
    return new Standstill(
        Math.max(0, look.checkedNanos - waitingSinceNanos),
        look.checkedNanos - quietSinceNanos > settleNanos,
        look.needsMessage,
        look.channels);
  }
}
