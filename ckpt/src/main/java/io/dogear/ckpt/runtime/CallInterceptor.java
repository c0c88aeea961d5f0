package io.dogear.ckpt.runtime;

import io.dogear.ckpt.cut.CheckpointAgent;
import io.dogear.ckpt.cut.CutParticipant;
import io.dogear.messaging.call.Call;
import io.dogear.messaging.call.SafepointHandler;

/**
 * The one place where tests reach into a rank: to checkpoint in chosen calls, to hold messages and
 * to trace calls. A rank that is not under test has no interceptor. An interceptor is also the
 * first participant of each cut.
 */
public interface CallInterceptor extends CutParticipant {
  /** Stands in for {@link CheckpointAgent#atSafepoint}, and must call that. */
  SafepointHandler.Next atSafepoint(Call call, CheckpointAgent agent);

  /** Is called as the rank leaves {@code Finalize}, while the agent is still open, or aborts. */
  void finalizing(CheckpointAgent agent);
}
