package io.dogear.messaging.file;

import static java.util.Objects.requireNonNull;

import io.dogear.datatype.Primitive;
import io.dogear.datatype.TypeMap;
import io.dogear.messaging.comm.Communicator;
import io.dogear.messaging.engine.Engine;
import io.dogear.messaging.engine.Receive;
import io.dogear.messaging.engine.Send;
import io.dogear.messaging.engine.SendMode;
import io.dogear.messaging.engine.UnexpectedMessage;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * Sends and receives the messages of one two-phase transfer, and reuses their arrays. The transfer
 * has a context to itself, and these tags are above those of its few collectives.
 */
final class StripeMessages {
  /** The tag of a {@link PieceList}. */
  static final int REQUEST = 1 << 30;

  /** The tag of the bytes that an aggregator has read. */
  static final int REPLY = REQUEST + 2;

  /** A larger request waits at its sender, so that a slow aggregator is not flooded. */
  private static final int EAGER_BYTES = 4096;

  private static final TypeMap BYTE = TypeMap.of(Primitive.BYTE);

  private final Communicator comm;
  private final ArrayDeque<byte[]> spare = new ArrayDeque<>();

  StripeMessages(Communicator comm) {
    this.comm = comm;
  }

  Communicator comm() {
    return comm;
  }

  /** An array of at least this many bytes, with any contents. */
  byte[] array(int bytes) {
    for (int tries = Math.min(spare.size(), 4); tries > 0; tries--) {
      byte[] candidate = spare.removeLast();
      if (candidate.length >= bytes && candidate.length / 2 <= bytes) {
        return candidate;
      } else if (tries > 1) {
        spare.addFirst(candidate);
      }
    }
    return new byte[bytes + bytes / 16];
  }

  Send send(Engine engine, int rank, int tag, byte[] message, int bytes) {
    Send send = new Send();
    send.region().bindSource(message, 0, bytes, BYTE);
    SendMode mode =
        tag == REQUEST && bytes > EAGER_BYTES ? SendMode.SYNCHRONOUS : SendMode.STANDARD;
    send.to(comm.collectiveContext(), comm.group().worldRank(rank), comm.rank(), tag, mode);
    engine.start(send);
    return send;
  }

  Receive receive(Engine engine, int rank, int tag, int mostBytes) {
    Receive receive = new Receive();
    receive.region().bindTarget(array(mostBytes), 0, mostBytes, BYTE);
    receive.from(comm.collectiveContext(), rank, tag);
    engine.start(receive);
    return receive;
  }

  /** Starts to receive a rank's next request, if that has been announced. */
  @Nullable Receive receiveRequest(Engine engine, int rank) {
    UnexpectedMessage message = engine.probe(comm.collectiveContext(), rank, REQUEST);
    return message == null ? null : receive(engine, rank, REQUEST, (int) message.bytes());
  }

  static byte[] contents(Receive receive) {
    return (byte[]) requireNonNull(receive.region().buffer());
  }

  void recycle(Receive done) {
    spare.addLast(contents(done));
  }

  /** A send that was complete when it was saved has no array. */
  void recycle(Send done) {
    if (done.region().buffer() instanceof byte[] array) {
      spare.addLast(array);
    }
  }
}
