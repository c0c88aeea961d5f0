package io.dogear.ckpt.cut;

import io.dogear.base.failure.CheckpointDeclinedException;
import org.jspecify.annotations.Nullable;

/**
 * Decides where a rank cuts. Which policy a rank's {@link CutProtocol} holds is the one record of
 * whether its job is declared.
 */
sealed interface CutPolicy permits AnyCallPolicy, PointAgreement {
  /** Starts on a new checkpoint. */
  void begin();

  /**
   * Whether to try the cut now.
   *
   * @param call the number of the rank's newest call
   * @param inCall whether a thread of the program asks from inside a call, and not the helper
   */
  boolean isDue(long call, boolean inCall, long nowNanos);

  /** Takes note of a try that failed here, and says whether a later try may still succeed. */
  boolean retriesAfter(CheckpointDeclinedException failure, boolean inCall, long nowNanos);

  /** Why the rank will never cut for this checkpoint, or null while it still may. */
  @Nullable String obstacle(long nowNanos);
}
