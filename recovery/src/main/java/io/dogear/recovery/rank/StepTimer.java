package io.dogear.recovery.rank;

import io.dogear.base.thread.Agent;
import io.dogear.recovery.control.ScriptedCheckpoint;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** Counts down the delays of a rank's timed steps, on a thread of its own. */
final class StepTimer implements Agent {
  private static final long POLL_NANOS = 5_000_000;

  private final ScriptClock clock;
  private final Consumer<ScriptedCheckpoint> action;
  private final Map<ScriptedCheckpoint, Long> dueNanos = new ConcurrentHashMap<>();

  StepTimer(ScriptClock clock, Consumer<ScriptedCheckpoint> action) {
    this.clock = clock;
    this.action = action;
  }

  /** From any thread: starts the step's delay. */
  void start(ScriptedCheckpoint step) {
    dueNanos.put(step, clock.nanos() + step.delayMillis() * 1_000_000);
  }

  @Override
  public long doWork() {
    dueNanos.forEach(
        (step, due) -> {
          if (clock.nanos() - due >= 0) {
            dueNanos.remove(step);
            action.accept(step);
          }
        });
    return POLL_NANOS;
  }
}
