package io.dogear.recovery.rank;

import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.base.failure.RetryLaterException;
import io.dogear.base.thread.ServiceThreads;
import io.dogear.ckpt.cut.CheckpointAgent;
import io.dogear.ckpt.cut.CheckpointPoints;
import io.dogear.ckpt.runtime.CallInterceptor;
import io.dogear.messaging.call.Call;
import io.dogear.messaging.call.Rank;
import io.dogear.messaging.call.SafepointHandler;
import io.dogear.recovery.control.RankReport;
import io.dogear.recovery.control.ScriptedCheckpoint;
import io.dogear.recovery.control.TraceEvent;
import io.dogear.store.part.PartSink;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Checkpoints a rank in the calls and at the moments that {@code --at} names, and shows the rank's
 * calls to a tracer.
 */
final class TestInterceptor implements CallInterceptor {
  private static final long NOT_WAITING = -1;
  private static final long NO_CALL = Long.MAX_VALUE;
  private static final long SETTLE_POLL_NANOS = 1_000_000;

  /**
   * How long a surveyed rank looks for a call in which it can be saved. Each try slows the program
   * down, and the survey soon asks again.
   */
  private static final long SURVEY_PATIENCE_NANOS = 250_000_000;

  private final Rank rank;
  private final boolean isScripted;
  private final List<ScriptedCheckpoint> ownSteps;
  private final Reporter reporter;
  private final Consumer<RankReport.Ask> supervisor;
  private final ScriptClock clock = new ScriptClock();
  private final @Nullable CallTracer tracer;
  private final boolean surveys = Boolean.getBoolean(TraceEvent.SURVEY);
  private final boolean keepsShortcuts = Boolean.getBoolean(TraceEvent.SHORTCUTS);
  private @Nullable StepTimer timer;
  private long lastCall;
  private boolean triesInCall;
  private @Nullable Obstacle obstacle;

  /**
   * While the rank waits for a checkpoint that it has asked for: the previous checkpoint's number.
   */
  private long askedAfter = NOT_WAITING;

  /**
   * The first failed try to cut for a checkpoint.
   *
   * @param needsAnotherCall whether the try was in a call, and would fail again in that call
   */
  private record Obstacle(long checkpoint, String reason, long nanos, boolean needsAnotherCall) {}

  TestInterceptor(
      Rank rank,
      List<ScriptedCheckpoint> script,
      Reporter reporter,
      Consumer<RankReport.Ask> supervisor) {
    this.rank = rank;
    this.isScripted = !script.isEmpty();
    this.ownSteps = script.stream().filter(step -> step.rank() == rank.engine().rank()).toList();
    this.tracer = CallTracer.of(rank, clock);
    this.reporter = reporter;
    this.supervisor = supervisor;
    rank.arm();
  }

  /** Is called just before the program starts or resumes. */
  void start(CheckpointAgent agent, ServiceThreads threads) {
    if (Boolean.getBoolean(TraceEvent.DECLARES)) {
      CheckpointPoints _ = new CheckpointPoints(rank, agent);
    }
    boolean timed = ownSteps.stream().anyMatch(ScriptedCheckpoint::isTimed);
    if (timed || surveys) {
      // A short program would otherwise be over before its first cut was ready.
      awaitEnd(threads.newThread("warm-up", () -> agent.warmUp(false)));
    }
    if (tracer != null) {
      tracer.starting();
    }
    if (timed) {
      timer = new StepTimer(clock, step -> askAtMoment(step, agent));
      threads.agentThread("script").start(timer);
      startDelays(rank.resumedAtCall());
    }
  }

  private static void awaitEnd(Thread thread) {
    thread.start();
    try {
      thread.join();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void startDelays(long call) {
    for (ScriptedCheckpoint step : ownSteps) {
      if (timer != null && step.isTimed() && step.first() == call) {
        timer.start(step);
      }
    }
  }

  private void askAtMoment(ScriptedCheckpoint step, CheckpointAgent agent) {
    // Read without the engine. An old number only lets the checkpoint in hand serve this step.
    long newest = agent.newestCheckpoint();
    if (newest != Long.MAX_VALUE) {
      if (tracer != null) {
        tracer.momentCame(newest, step);
      }
      supervisor.accept(new RankReport.Ask(null, newest, step.first(), step.delayMillis()));
    }
  }

  @Override
  public SafepointHandler.Next atSafepoint(Call call, CheckpointAgent agent) {
    if (agent.isCutting()) {
      return SafepointHandler.Next.PROCEED_ARMED;
    }
    if (tracer != null) {
      tracer.inCall(call, agent);
    }
    if (rank.calls() > Math.max(lastCall, rank.resumedAtCall())) {
      lastCall = rank.calls();
      startDelays(lastCall);
      if (ScriptedCheckpoint.find(ownSteps, rank.engine().rank(), lastCall, 0) != null
          && agent.newestCheckpoint() != Long.MAX_VALUE) {
        clock.stop();
        askedAfter = agent.newestCheckpoint();
        supervisor.accept(new RankReport.Ask(null, askedAfter, lastCall));
      }
    }
    SafepointHandler.Next next = agent.atSafepoint(call);
    if (tracer != null && agent.hasCut()) {
      tracer.releaseHeldMessages();
    }
    Obstacle met = standingObstacle(agent);
    if (surveys
        && met != null
        && met.needsAnotherCall()
        && System.nanoTime() - met.nanos() > SURVEY_PATIENCE_NANOS) {
      agent.decline(met.reason());
    }
    if (mustHold(agent)) {
      return SafepointHandler.Next.HOLD;
    }
    askedAfter = NOT_WAITING;
    clock.resume();
    return next == SafepointHandler.Next.PROCEED && mustSeeNextCall()
        ? SafepointHandler.Next.PROCEED_ARMED
        : next;
  }

  private boolean mustHold(CheckpointAgent agent) {
    if (surveys && rank.calls() == 1 && agent.hasCut()) {
      // The first checkpoint is slow to commit, and the survey would miss what ran meanwhile.
      return true;
    }
    // A checkpoint that waits for a declared point can't end while the rank waits here.
    return askedAfter == agent.newestCheckpoint() && !agent.awaitsPoint();
  }

  /**
   * An armed rank takes no shortcuts, so a rank that is to keep them is armed only just in time.
   */
  private boolean mustSeeNextCall() {
    if (!keepsShortcuts) {
      return isScripted || (tracer != null && tracer.countsCalls());
    }
    long coming = rank.calls() + 1;
    long scripted = NO_CALL;
    for (ScriptedCheckpoint step : ownSteps) {
      if (step.last() >= coming) {
        scripted = Math.min(scripted, Math.max(step.first(), coming));
      }
    }
    rank.armAtCall(scripted - 1);
    return scripted == coming;
  }

  @Override
  public void prepare(long checkpoint, @Nullable Call call) {
    triesInCall = call != null;
    if (tracer != null) {
      tracer.cutting(checkpoint, call);
    }
  }

  @Override
  public void save(long checkpoint, PartSink parts) {
    if (tracer != null) {
      tracer.stopped(checkpoint);
    }
  }

  /** Takes note of a failed try to cut. */
  void obstructed(long checkpoint, CheckpointDeclinedException failure) {
    String reason = String.valueOf(failure.getMessage());
    boolean needsAnotherCall = triesInCall && !(failure instanceof RetryLaterException);
    if (tracer != null) {
      tracer.obstructed(checkpoint, reason, failure instanceof RetryLaterException);
    }
    if (obstacle == null || obstacle.checkpoint() != checkpoint) {
      obstacle = new Obstacle(checkpoint, reason, System.nanoTime(), needsAnotherCall);
      reporter.sendSoon(report -> report.firstObstacle(checkpoint, reason));
    }
  }

  /** What has kept the rank from cutting for the checkpoint in hand, if anything has. */
  private @Nullable Obstacle standingObstacle(CheckpointAgent agent) {
    return obstacle != null && agent.wantsCut() && obstacle.checkpoint() == agent.newestCheckpoint()
        ? obstacle
        : null;
  }

  /** A scripted checkpoint must not lose a race with the end of the job, nor lose its reason. */
  @Override
  public void finalizing(CheckpointAgent agent) {
    if (!isScripted) {
      return;
    }
    rank.enter();
    try {
      Obstacle met = standingObstacle(agent);
      if (met != null) {
        agent.decline(met.reason());
      } else if (agent.awaitsPoint()) {
        agent.decline(ScriptedCheckpoint.NO_LATER_POINT);
      }
      while (agent.hasCut()) {
        rank.pause(SETTLE_POLL_NANOS);
      }
    } finally {
      rank.exit();
    }
  }
}
