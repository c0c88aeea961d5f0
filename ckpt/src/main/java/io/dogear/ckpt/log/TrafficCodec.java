package io.dogear.ckpt.log;

import io.dogear.base.encoding.Decoder;
import io.dogear.base.encoding.Encoder;
import io.dogear.datatype.DatatypeException;
import io.dogear.datatype.TypeMap;
import io.dogear.messaging.MessageContext;
import io.dogear.messaging.engine.Envelope;
import io.dogear.messaging.engine.Traffic;
import io.dogear.messaging.engine.WindowFrame;
import io.dogear.messaging.rma.Verb;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Encodes or decodes the records of one log. A type's descriptor is stored at its first use. */
final class TrafficCodec {
  private static final int HEAD = 1;
  private static final int BODY = 2;
  private static final int DATA = 3;
  private static final int SIGNAL = 4;
  private static final int MOVING = 5;
  private static final int ONE_SIDED = 6;
  private static final int MOVING_ONE_SIDED = 7;

  private final Map<TypeMap, Integer> idsWritten = new HashMap<>();
  private final List<TypeMap> typesRead = new ArrayList<>();

  void encode(Traffic traffic, Encoder out) {
    switch (traffic) {
      case Traffic.Head(Envelope envelope, long ticket, byte[] bytes) ->
          encode(envelope, out.putInt(HEAD)).putLong(ticket).putBytes(bytes);
      case Traffic.Body(int sender, long ticket) -> out.putInt(BODY).putInt(sender).putLong(ticket);
      case Traffic.Data(int sender, byte[] bytes) ->
          out.putInt(DATA).putInt(sender).putBytes(bytes);
      case Traffic.Signal(int sender, int kind, long value) ->
          out.putInt(SIGNAL).putInt(sender).putInt(kind).putLong(value);
      case Traffic.Moving(Envelope envelope) -> encode(envelope, out.putInt(MOVING));
      case Traffic.OneSided access -> encode(access, out.putInt(ONE_SIDED));
      case Traffic.MovingOneSided(Traffic.OneSided access) ->
          encode(access, out.putInt(MOVING_ONE_SIDED));
    }
  }

  private void encode(Traffic.OneSided access, Encoder out) {
    WindowFrame frame = access.frame();
    out.putInt(access.sender()).putInt(access.receiver()).putLong(frame.window());
    out.putInt(frame.verb()).putInt(frame.operator());
    out.putLong(frame.displacement()).putInt(frame.count());
    encode(frame.type(), out);
    out.putLong(frame.offset()).putInt(frame.length()).putInt(frame.last() ? 1 : 0);
    out.putBytes(access.bytes());
  }

  private Encoder encode(Envelope envelope, Encoder out) {
    out.putInt(envelope.sender()).putInt(envelope.receiver()).putLong(envelope.context().id());
    out.putInt(envelope.source()).putInt(envelope.tag()).putInt(envelope.callSignature());
    encode(envelope.type(), out);
    return out.putLong(envelope.count()).putLong(envelope.totalBytes());
  }

  private void encode(TypeMap type, Encoder out) {
    Integer known = idsWritten.get(type);
    if (known != null) {
      out.putInt(known);
    } else {
      out.putInt(idsWritten.size()).putBytes(type.toBytes());
      idsWritten.put(type, idsWritten.size());
    }
  }

  /** Decodes each record of a batch. */
  void decode(byte[] batch, Consumer<Traffic> consumer) {
    Decoder in = new Decoder(batch, "the message log");
    while (in.hasMore()) {
      int kind = in.getInt();
      consumer.accept(
          switch (kind) {
            case HEAD -> head(in);
            case BODY -> new Traffic.Body(rank(in), in.getLong());
            case DATA -> new Traffic.Data(rank(in), in.getBytes());
            case SIGNAL -> new Traffic.Signal(rank(in), in.getInt(), in.getLong());
            case MOVING -> new Traffic.Moving(envelope(in));
            case ONE_SIDED -> oneSided(in);
            case MOVING_ONE_SIDED -> new Traffic.MovingOneSided(oneSided(in));
            default -> throw in.damaged("it has a record of unknown kind " + kind);
          });
    }
  }

  private Traffic.Head head(Decoder in) {
    Traffic.Head head = new Traffic.Head(envelope(in), in.getLong(), in.getBytes());
    in.require(head.bytes().length <= head.envelope().totalBytes(), "a message exceeds its size");
    return head;
  }

  private Traffic.OneSided oneSided(Decoder in) {
    int sender = rank(in);
    int receiver = rank(in);
    WindowFrame frame =
        new WindowFrame(
            in.getLong(),
            in.getInt(),
            in.getInt(),
            in.getLong(),
            in.getInt(),
            type(in),
            in.getSize(),
            in.getInt(),
            in.getInt() != 0);
    in.require(Verb.isKnown(frame.verb()), "a window's frame has an unknown verb");
    return new Traffic.OneSided(sender, receiver, frame, in.getBytes());
  }

  private Envelope envelope(Decoder in) {
    return new Envelope(
        rank(in),
        rank(in),
        new MessageContext(in.getLong()),
        in.getInt(),
        in.getInt(),
        in.getInt(),
        type(in),
        in.getSize(),
        in.getSize());
  }

  private TypeMap type(Decoder in) {
    int id = in.getInt();
    in.require(id >= 0 && id <= typesRead.size(), "a message has an unknown type");
    if (id == typesRead.size()) {
      try {
        typesRead.add(TypeMap.fromBytes(in.getBytes()));
      } catch (DatatypeException e) {
        throw in.damaged(e.toString());
      }
    }
    return typesRead.get(id);
  }

  private static int rank(Decoder in) {
    int rank = in.getInt();
    in.require(rank >= 0, "a rank is negative");
    return rank;
  }
}
