package io.dogear.ckpt.log;

import io.dogear.datatype.Primitive;
import io.dogear.datatype.TypeMap;
import io.dogear.messaging.MessageContext;
import io.dogear.messaging.engine.Envelope;
import io.dogear.messaging.engine.Traffic;
import io.dogear.messaging.engine.WindowFrame;
import io.dogear.messaging.rma.Verb;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** Seeded log entries of every kind. */
final class Traffics {
  private static final TypeMap INT = TypeMap.of(Primitive.INT);
  private static final List<TypeMap> TYPES =
      List.of(INT, TypeMap.vector(10, 1, 10, INT), TypeMap.resized(INT, -4, 20));

  private Traffics() {}

  static List<Traffic> draw(long seed, int count, int maxBytes) {
    Random random = new Random(seed);
    List<Traffic> entries = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      byte[] bytes = new byte[random.nextInt(maxBytes + 1)];
      if (random.nextBoolean()) {
        random.nextBytes(bytes);
      }
      int sender = random.nextInt(1000);
      TypeMap type = TYPES.get(random.nextInt(TYPES.size()));
      Envelope envelope =
          new Envelope(
              sender, 1, new MessageContext(random.nextLong()), 2, i, -i, type, 1L << 33, 1L << 35);
      int verb = 1 + random.nextInt(Verb.values().length);
      WindowFrame frame =
          new WindowFrame(random.nextLong(), verb, 3, 1L << 34, i, type, 1L << 33, 7, i % 2 == 0);
      Traffic.OneSided piece = new Traffic.OneSided(sender, 1, frame, bytes);
      entries.add(
          switch (random.nextInt(7)) {
            case 0 -> new Traffic.Head(envelope, random.nextLong(), bytes);
            case 1 -> new Traffic.Body(sender, random.nextLong());
            case 2 -> new Traffic.Data(sender, bytes);
            case 3 -> new Traffic.Signal(sender, 1 + random.nextInt(4), random.nextLong());
            case 4 -> piece;
            case 5 -> new Traffic.MovingOneSided(piece);
            default -> new Traffic.Moving(envelope);
          });
    }
    return entries;
  }

  /** An entry in a form that compares its bytes by content. */
  static Object comparable(Traffic traffic) {
    return switch (traffic) {
      case Traffic.Head head ->
          List.of(head.envelope(), head.ticket(), ByteBuffer.wrap(head.bytes()));
      case Traffic.Data data -> List.of(data.sender(), ByteBuffer.wrap(data.bytes()));
      case Traffic.OneSided piece ->
          List.of(piece.sender(), piece.receiver(), piece.frame(), ByteBuffer.wrap(piece.bytes()));
      case Traffic.MovingOneSided moving -> List.of("moving", comparable(moving.access()));
      default -> traffic;
    };
  }
}
