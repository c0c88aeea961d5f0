package io.dogear.recovery.supervisor;

import io.dogear.recovery.control.RequestProgress;
import io.dogear.recovery.control.ScriptedCheckpoint;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Someone's reason for a checkpoint.
 *
 * @param then what to do once it has committed
 * @param victim the rank to kill, for {@link ScriptedCheckpoint.Then#KILL}
 * @param observer is told how it goes
 * @param lasting whether it outlives the attempt in which it was made
 */
record CheckpointRequest(
    @Nullable String name,
    ScriptedCheckpoint.Then then,
    int victim,
    Consumer<RequestProgress> observer,
    boolean lasting) {
  /** From the timer or a rank, which will ask again after a restart. */
  static CheckpointRequest passing(@Nullable String name, @Nullable ScriptedCheckpoint step) {
    return step == null
        ? new CheckpointRequest(name, ScriptedCheckpoint.Then.CONTINUE, 0, _ -> {}, false)
        : new CheckpointRequest(name, step.then(), step.victim(), _ -> {}, false);
  }

  /** From an operator. */
  static CheckpointRequest lasting(
      @Nullable String name, boolean stop, Consumer<RequestProgress> observer) {
    return new CheckpointRequest(
        name,
        stop ? ScriptedCheckpoint.Then.STOP : ScriptedCheckpoint.Then.CONTINUE,
        0,
        observer,
        true);
  }
}
