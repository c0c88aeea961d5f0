package io.dogear.messaging.rma;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.messaging.MpiErrorException;
import io.dogear.messaging.engine.AwaitedPeer;
import io.dogear.messaging.engine.CompositeOperation;
import io.dogear.messaging.engine.Engine;
import java.util.List;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/** Completes once an {@link Access} has no more use for its buffers. It is never a task. */
public final class AccessRequest extends CompositeOperation {
  private long window;
  private int peer;

  AccessRequest() {}

  void awaits(long window, int peer) {
    this.window = window;
    this.peer = peer;
  }

  void end(@Nullable MpiErrorException failure) {
    if (failure == null) {
      complete();
    } else {
      fail(failure);
    }
  }

  @Override
  protected boolean advance(Engine engine) {
    return false;
  }

  @Override
  public List<AwaitedPeer> awaitedPeers(IntUnaryOperator worldRanks) {
    return isComplete()
        ? List.of()
        : List.of(Synchronization.awaited(window, peer, FlushWait.NEED));
  }

  @Override
  public void saveRecord(RecordWriter out) {
    super.saveRecord(out);
    out.writeLong(window);
    out.writeInt(peer);
  }

  @Override
  public void loadRecord(RecordReader in) {
    super.loadRecord(in);
    window = in.readLong();
    peer = in.readInt();
  }
}
