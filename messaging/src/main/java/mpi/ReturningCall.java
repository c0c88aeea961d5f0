package mpi;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.messaging.call.Rank;
import io.dogear.messaging.engine.Engine;
import org.jspecify.annotations.Nullable;

/** A call whose result is already known. It is awaited only to be a place for a checkpoint. */
final class ReturningCall extends MpiCall {
  private @Nullable Object result;

  static <T> T await(Rank rank, MpiMethod method, T result) {
    if (!rank.isArmed()) {
      rank.countCall();
      return result;
    }
    ReturningCall call = new ReturningCall();
    call.begin(method, null);
    call.result = result;
    rank.await(call);
    return result;
  }

  @Override
  public boolean isDone(Engine engine) {
    return true;
  }

  @Override
  public @Nullable Object finish() {
    return result;
  }

  @Override
  public void saveRecord(RecordWriter out) {
    super.saveRecord(out);
    out.writeReference(result, "result");
  }

  @Override
  public void loadRecord(RecordReader in) {
    super.loadRecord(in);
    result = in.readReference();
  }
}
