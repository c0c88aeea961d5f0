package io.dogear.messaging.engine;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.base.record.Stateful;
import io.dogear.messaging.MpiErrorException;
import java.util.List;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A send, a receive or a task, which the engine completes as it makes progress. An operation may be
 * started again once it is complete.
 */
public abstract class Operation implements Stateful {
  private boolean complete;
  private boolean cancelled;
  private @Nullable MpiErrorException failure;

  Operation() {}

  /** Whether the operation has ended, successfully or not, since it was last started. */
  public final boolean isComplete() {
    return complete;
  }

  /** Whether the operation ended by being withdrawn, with no data moved. */
  public final boolean isCancelled() {
    return cancelled;
  }

  public final @Nullable MpiErrorException failure() {
    return failure;
  }

  /**
   * What the operation still needs from other ranks. Any thread may ask, but unless that thread
   * holds the engine the answer is only good for a report.
   *
   * @param worldRanks gives the world rank of a rank in the operation's communicator
   */
  public List<AwaitedPeer> awaitedPeers(IntUnaryOperator worldRanks) {
    return List.of();
  }

  /** Whether a restart from a cut at this moment has nothing left to do for the operation. */
  boolean isSavedAsComplete() {
    return complete;
  }

  final void begin() {
    complete = false;
    cancelled = false;
    failure = null;
  }

  final void markComplete() {
    complete = true;
  }

  final void markCancelled() {
    cancelled = true;
    complete = true;
  }

  final void markFailed(MpiErrorException cause) {
    failure = cause;
  }

  @Override
  public void saveRecord(RecordWriter out) {
    out.writeBoolean(isSavedAsComplete());
    out.writeBoolean(cancelled);
    MpiErrorException.save(out, failure);
  }

  @Override
  public void loadRecord(RecordReader in) {
    complete = in.readBoolean();
    cancelled = in.readBoolean();
    failure = MpiErrorException.load(in);
  }
}
