package io.dogear.ckpt.activity;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Decides from the ranks' latest reports whether a job is deadlocked. The reports may be of any
 * age, and no clocks are compared.
 *
 * <p>A rank whose {@link Standstill} is settled sends nothing until it reads a further frame.
 * Suppose that all reports are settled, and that each channel's two ends have counted the same
 * frames. The first further frame to be read would have been sent after its sender's report, so
 * that sender would have read a further frame even earlier. So no frame is ever read again.
 */
public final class DeadlockDetector {
  /** What the reports show. */
  public enum Verdict {
    /** Some thread can go on. */
    RUNNING,
    /** Every thread seems to wait, but that is not proven or has not lasted long enough. */
    SUSPECTED,
    /** Nothing can move, unless the frames that a checkpoint holds back are let through. */
    HELD_UP,
    DEADLOCKED
  }

  private DeadlockDetector() {}

  /**
   * Judges a job.
   *
   * @param living the standstill of each rank whose process has not exited, or null if it has none
   * @param anyHasLeft whether a rank has passed {@code Finalize} or exited, and so reads no more
   * @param patienceNanos how long every thread must have waited
   */
  public static Verdict judge(
      List<@Nullable Standstill> living, boolean anyHasLeft, long patienceNanos) {
    boolean proven = true;
    boolean needsMessage = false;
    boolean holds = false;
    boolean backlog = false;
    long balance = 0;
    for (Standstill rank : living) {
      if (rank == null) {
        return Verdict.RUNNING;
      }
      proven &= rank.isSettled() && rank.waitedNanos() >= patienceNanos;
      needsMessage |= rank.needsMessage();
      holds |= rank.channels().isHolding();
      backlog |= rank.channels().hasBacklog();
      balance += rank.channels().balance();
    }
    // Once one rank has passed Finalize, the others have all that they need to pass it too.
    if (living.isEmpty() || (needsMessage && anyHasLeft)) {
      return Verdict.RUNNING;
    } else if (!proven || (needsMessage && (backlog || balance != 0))) {
      return Verdict.SUSPECTED;
    }
    return needsMessage && holds ? Verdict.HELD_UP : Verdict.DEADLOCKED;
  }
}
