package io.dogear.ckpt.cut;

import org.jspecify.annotations.Nullable;

/**
 * Decides where a rank cuts. Which policy a rank's {@link CutProtocol} holds is the one record of
 * whether its job is declared.
 */
sealed interface CutPolicy permits AnyCallPolicy, PointAgreement {
  /** What {@link #begin} returns when the ranks need not agree on a place. */
  long NO_PROPOSAL = 0;

  /** Starts on a new checkpoint, and returns the point to propose to the other ranks. */
  long begin();

  /** Whether to try the cut now, in the call with this number. */
  boolean isDue(long call, long nowNanos);

  /** Takes note of a try that failed here, and says whether a later try may still succeed. */
  boolean retriesAfter(String reason);

  /** Why the rank will never cut for this checkpoint, or null while it still may. */
  @Nullable String obstacle(long nowNanos);

  /** Whether a peer that has cut did so under the same policy as this rank's. */
  boolean agreesWith(int peer);
}
