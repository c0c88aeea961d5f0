package io.dogear.recovery.supervisor;

import io.dogear.recovery.control.RequestProgress;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One party's request for a checkpoint.
 *
 * @param stop whether the job stops once the checkpoint has committed
 * @param observer is told how the checkpoint goes
 * @param survivesRestart false for the timer and the ranks, which ask again after a restart
 */
record CheckpointRequest(
    @Nullable String name,
    boolean stop,
    Consumer<RequestProgress> observer,
    boolean survivesRestart) {
  /** A request of the timer or of a rank. */
  static CheckpointRequest ofAttempt(@Nullable String name) {
    return new CheckpointRequest(name, false, _ -> {}, false);
  }

  static CheckpointRequest fromOperator(
      @Nullable String name, boolean stop, Consumer<RequestProgress> observer) {
    return new CheckpointRequest(name, stop, observer, true);
  }
}
