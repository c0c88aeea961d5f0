package io.dogear.ckpt.cut;

import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.messaging.call.Call;
import io.dogear.messaging.engine.Engine;
import org.jspecify.annotations.Nullable;

/** The wait for a checkpoint that the program itself asked for. A restart from it ends the wait. */
public final class CheckpointWait implements Call {

  private final long after;
  private boolean done;
  private boolean resumed;
  private @Nullable String failure;

  CheckpointWait() {
    this(0);
  }

  CheckpointWait(long after) {
    this.after = after;
  }

  /** Takes the outcome of a checkpoint, and says whether that was the one waited for. */
  boolean settle(long number, @Nullable String failureReason) {
    if (number > after) {
      done = true;
      failure = failureReason;
    }
    return done;
  }

  @Override
  public String name() {
    return "checkpoint";
  }

  @Override
  public boolean isDone(Engine engine) {
    return done;
  }

  /**
   * Says whether this JVM was resumed from the checkpoint.
   *
   * @throws CheckpointDeclinedException if the checkpoint was not committed
   */
  @Override
  public Boolean finish() {
    if (failure != null) {
      throw new CheckpointDeclinedException(failure);
    }
    return resumed;
  }

  @Override
  public void saveRecord(RecordWriter out) {}

  @Override
  public void loadRecord(RecordReader in) {
    done = true;
    resumed = true;
  }
}
