package io.dogear.ckpt.cut;

import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.base.failure.RetryAfterWaitException;
import io.dogear.base.failure.RetryAtNextCallException;
import io.dogear.base.failure.RetryLaterException;
import io.dogear.messaging.engine.Engine;
import org.jspecify.annotations.Nullable;

/**
 * The policy of an unchanged program: a rank cuts as soon as it can be saved. A thread of the
 * program tries in each of its calls, and the helper tries while the program makes none.
 *
 * <p>A rank that finds no such moment within two seconds declines. But a program may be savable
 * only in its calls, as when it computes with a compressed stream open. So after a decline for
 * which no call came, the next checkpoint waits for a call, however long that takes.
 */
final class AnyCallPolicy implements CutPolicy {
  private static final long NONE = -1;
  private static final long RETRY_NANOS = 50_000_000;

  /** The pause between two tries is this many times as long as the failed try took. */
  private static final int PAUSE_FACTOR = 4;

  private final Engine engine;
  private String lastReason = "";
  private boolean sameCallMayDo;
  private int failures;
  private boolean triedInCall;
  private boolean patient;
  private boolean patientNextTime;
  private long triedCall = NONE;
  private long triedNanos;
  private long startNanos;
  private long firstTriedNanos;
  private long pauseNanos;
  private long nextTryNanos;

  AnyCallPolicy(Engine engine) {
    this.engine = engine;
  }

  @Override
  public void begin() {
    triedCall = NONE;
    failures = 0;
    triedInCall = false;
    patient = patientNextTime;
    patientNextTime = false;
    pauseNanos = RETRY_NANOS / 2;
  }

  @Override
  public boolean isDue(long call, boolean inCall, long nowNanos) {
    boolean first = triedCall == NONE || (inCall && !triedInCall);
    boolean due =
        first
            || (inCall && call != triedCall && !sameCallMayDo)
            || ((sameCallMayDo || !inCall) && nowNanos - nextTryNanos >= 0);
    if (due) {
      firstTriedNanos = first ? nowNanos : firstTriedNanos;
      triedCall = call;
      triedNanos = nowNanos;
      triedInCall |= inCall;
    }
    return due;
  }

  @Override
  public boolean retriesAfter(CheckpointDeclinedException failure, boolean inCall, long nowNanos) {
    lastReason = String.valueOf(failure.getMessage());
    startNanos = failures == 0 ? triedNanos : startNanos;
    failures++;
    if (failure instanceof RetryAfterWaitException wait
        && nowNanos - startNanos < wait.limitNanos()) {
      firstTriedNanos = nowNanos;
    }
    sameCallMayDo = !inCall || failure instanceof RetryLaterException;
    pauseNanos = patient ? 2 * pauseNanos : RETRY_NANOS;
    nextTryNanos =
        nowNanos
            + Math.max(
                pauseNanos,
                Math.min(
                    PAUSE_FACTOR * (nowNanos - triedNanos),
                    patient ? Long.MAX_VALUE : CutProtocol.DEADLINE_NANOS / 4));
    // What a computing thread holds at one moment, it may have dropped at the next.
    return !inCall || failure instanceof RetryAtNextCallException;
  }

  @Override
  public @Nullable String obstacle(long nowNanos) {
    // On a busy host one slow try can use up the time, and what it met may well have passed.
    boolean awaitsSecondTry =
        failures == 1 && sameCallMayDo && nowNanos - nextTryNanos < CutProtocol.DEADLINE_NANOS;
    if (failures == 0 || awaitsSecondTry || (patient && !triedInCall)) {
      return null;
    } else if (!sameCallMayDo
        && engine.isHolding()
        && nowNanos - triedNanos > CutProtocol.BLOCKED_NANOS) {
      return lastReason
          + "; the rank can't move on to a later call, because it waits for a message that another rank sent after that rank was saved";
    } else if (nowNanos - firstTriedNanos > CutProtocol.DEADLINE_NANOS) {
      patientNextTime = !triedInCall;
      return lastReason
          + "; the rank did not reach a place where it can be saved in the time allowed";
    }
    return null;
  }
}
