package io.dogear.ckpt.cut;

import io.dogear.messaging.engine.Engine;
import org.jspecify.annotations.Nullable;

/** The policy of an unchanged program: a rank cuts in the first call in which it can be saved. */
final class AnyCallPolicy implements CutPolicy {
  private static final long NONE = -1;

  private final Engine engine;
  private String lastReason = "";
  private long triedCall = NONE;
  private long triedNanos;
  private long firstTriedNanos;

  AnyCallPolicy(Engine engine) {
    this.engine = engine;
  }

  @Override
  public long begin() {
    triedCall = NONE;
    return NO_PROPOSAL;
  }

  @Override
  public boolean isDue(long call, long nowNanos) {
    if (call == triedCall) {
      return false;
    }
    if (triedCall == NONE) {
      firstTriedNanos = nowNanos;
    }
    triedCall = call;
    triedNanos = nowNanos;
    return true;
  }

  @Override
  public boolean retriesAfter(String reason) {
    lastReason = reason;
    return true;
  }

  @Override
  public @Nullable String obstacle(long nowNanos) {
    if (engine.isHolding() && nowNanos - triedNanos > CutProtocol.BLOCKED_NANOS) {
      return lastReason + "; it can't reach a later call without messages sent after the cut";
    } else if (nowNanos - firstTriedNanos > CutProtocol.DEADLINE_NANOS) {
      return lastReason + "; it reached no better call in time";
    }
    return null;
  }

  @Override
  public boolean agreesWith(int peer) {
    return true;
  }
}
