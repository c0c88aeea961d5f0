package io.dogear.messaging.engine;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.base.record.Records;
import java.util.ArrayDeque;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The receiving side of one channel: where its next bytes go. */
final class ReceiveChannel {
  /** The receive or unexpected message that the next DATA belongs to. */
  @Nullable MessageTransfer streaming;

  /** The receives that have asked for their bodies, which come in this order. */
  final ArrayDeque<Receive> cleared = new ArrayDeque<>(1);

  /** The credit that has been freed and not yet given back. */
  long owedBytes;

  /** Whether the peer has been told its window since this JVM started. */
  boolean knowsWindow;

  /** How much of the peer's messages a restart has replayed. */
  long replayedBytes;

  boolean isPristine() {
    return streaming == null && cleared.isEmpty() && owedBytes == 0;
  }

  /** Lists the messages that are matched and have not wholly arrived. */
  void listMatched(int rank, Consumer<Traffic> list) {
    if (streaming instanceof Receive receive) {
      list.accept(new Traffic.Moving(receive.envelope(receive.peer, rank)));
    }
    for (Receive receive : cleared) {
      list.accept(new Traffic.Moving(receive.envelope(receive.peer, rank)));
    }
  }

  void save(RecordWriter out) {
    // An unexpected message is not engine state. Replaying it makes it the streaming one again.
    boolean unexpected = streaming instanceof UnexpectedMessage message && !message.claimed;
    out.writeReference(unexpected ? null : streaming, "arriving message");
    Records.writeAll(out, cleared, "pending receive");
    out.writeLong(owedBytes);
  }

  void load(RecordReader in) {
    streaming = in.readNullable(MessageTransfer.class);
    cleared.addAll(Records.readAll(in, Receive.class));
    owedBytes = in.readLong();
  }
}
