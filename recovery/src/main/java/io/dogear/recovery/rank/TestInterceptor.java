package io.dogear.recovery.rank;

import io.dogear.ckpt.cut.CheckpointAgent;
import io.dogear.ckpt.cut.CheckpointListener;
import io.dogear.ckpt.runtime.CallInterceptor;
import io.dogear.messaging.call.Call;
import io.dogear.messaging.call.Rank;
import io.dogear.messaging.call.SafepointHandler;
import io.dogear.recovery.control.ScriptedCheckpoint;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Checkpoints a rank in the calls that {@code --at} names, and shows its calls to a tracer. */
final class TestInterceptor implements CallInterceptor {
  private static final long NOT_WAITING = -1;
  private static final long SETTLE_POLL_NANOS = 1_000_000;

  private final Rank rank;
  private final List<ScriptedCheckpoint> script;
  private final @Nullable CallTracer tracer;
  private final CheckpointListener supervisor;
  private long lastCall;

  /**
   * While the rank waits for a checkpoint that it has asked for: the previous checkpoint's number.
   */
  private long askedAfter = NOT_WAITING;

  TestInterceptor(
      Rank rank,
      List<ScriptedCheckpoint> script,
      @Nullable CallTracer tracer,
      CheckpointListener supervisor) {
    this.rank = rank;
    this.script = script;
    this.tracer = tracer;
    this.supervisor = supervisor;
    rank.arm();
  }

  @Override
  public SafepointHandler.Next atSafepoint(Call call, CheckpointAgent agent) {
    if (agent.isCutting()) {
      return SafepointHandler.Next.PROCEED_ARMED;
    }
    if (tracer != null) {
      tracer.inCall(call);
    }
    if (rank.calls() > Math.max(lastCall, rank.resumedAtCall())) {
      lastCall = rank.calls();
      if (ScriptedCheckpoint.find(script, rank.engine().rank(), lastCall) != null
          && agent.newestCheckpoint() != Long.MAX_VALUE) {
        askedAfter = agent.newestCheckpoint();
        supervisor.ask(null, askedAfter);
      }
    }
    SafepointHandler.Next next = agent.atSafepoint(call);
    if (tracer != null && agent.hasCut()) {
      tracer.releaseHeldMessages();
    }
    // A checkpoint that waits for a declared point can't end while the rank waits here.
    if (askedAfter == agent.newestCheckpoint() && !agent.awaitsPoint()) {
      return SafepointHandler.Next.HOLD;
    }
    askedAfter = NOT_WAITING;
    boolean seesEveryCall = !script.isEmpty() || (tracer != null && tracer.countsCalls());
    return next == SafepointHandler.Next.PROCEED && seesEveryCall
        ? SafepointHandler.Next.PROCEED_ARMED
        : next;
  }

  @Override
  public void prepare(long checkpoint, @Nullable Call call) {
    if (tracer != null) {
      tracer.cutting(checkpoint, call);
    }
  }

  /** A scripted checkpoint must not lose a race with the end of the job. */
  @Override
  public void finalizing(CheckpointAgent agent) {
    rank.enter();
    try {
      while (!script.isEmpty() && agent.hasCut()) {
        rank.pause(SETTLE_POLL_NANOS);
      }
    } finally {
      rank.exit();
    }
  }
}
