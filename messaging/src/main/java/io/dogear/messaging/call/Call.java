package io.dogear.messaging.call;

import io.dogear.base.record.Stateful;
import io.dogear.messaging.engine.AwaitedPeer;
import io.dogear.messaging.engine.CompletionOutlook;
import io.dogear.messaging.engine.Engine;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What remains of a call once its operations have started. This object is all that is saved of the
 * call, so everything that follows the wait belongs in {@link #finish}.
 */
public interface Call extends Stateful {
  /** The call's name, for an operator. */
  String name();

  /**
   * Whether the wait is over. This is polled, and may be called again after it has returned true.
   */
  boolean isDone(Engine engine);

  /** Whether to wait. A call that does not gets one pass of the engine, and is then finished. */
  default boolean blocks() {
    return true;
  }

  /** Whether only a message or another thread can end the wait, and no time-out or checkpoint. */
  default boolean needsMessage() {
    return false;
  }

  /**
   * The ranks that the call waits for, as far as they are known. Any thread may ask, for a report.
   * If the call changes meanwhile, the answer may be wrong or this may throw.
   */
  default List<AwaitedPeer> awaitedPeers() {
    return List.of();
  }

  /** What could still end the wait. This is asked only of a call that has been idle for a while. */
  default CompletionOutlook outlook(Engine engine) {
    return CompletionOutlook.OPEN;
  }

  /** Makes the wait end with an error, as its {@link #outlook} has just shown that it must. */
  default void giveUp(Engine engine) {}

  /** Takes back what it can of the call's operations, because the wait has thrown. */
  default void withdraw(Engine engine) {}

  /** Gives the call's result, boxed, or throws its exception. */
  @Nullable Object finish();
}
