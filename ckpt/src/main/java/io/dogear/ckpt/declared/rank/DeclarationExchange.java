package io.dogear.ckpt.declared.rank;

import static java.util.Objects.requireNonNull;

import io.dogear.ckpt.cut.ConditionWait;
import io.dogear.datatype.Primitive;
import io.dogear.datatype.TypeMap;
import io.dogear.messaging.MpiErrorException;
import io.dogear.messaging.ReservedContext;
import io.dogear.messaging.call.Rank;
import io.dogear.messaging.collective.Collective;
import io.dogear.messaging.collective.CollectiveKind;
import io.dogear.messaging.collective.algorithm.BinomialTree;
import io.dogear.messaging.comm.Communicator;
import io.dogear.messaging.comm.RankGroup;
import io.dogear.messaging.engine.Engine;
import io.dogear.messaging.engine.Envelope;
import io.dogear.messaging.engine.Operation;
import io.dogear.messaging.engine.Receive;
import io.dogear.messaging.engine.Send;
import io.dogear.messaging.engine.SendMode;
import io.dogear.messaging.engine.UnexpectedMessage;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The messages that the ranks of a declared job exchange, on a communicator that the program can't
 * see. The caller holds the engine.
 */
final class DeclarationExchange {
  private static final int ANNOUNCEMENT = 1;
  private static final TypeMap BYTE = TypeMap.of(Primitive.BYTE);
  private static final TypeMap INT = TypeMap.of(Primitive.INT);

  private final Rank rank;
  private final Engine engine;
  private final Communicator everyone;
  private final BinomialTree tree;

  DeclarationExchange(Rank rank) {
    this.rank = rank;
    this.engine = rank.engine();
    this.tree = BinomialTree.ofWorld(engine.rank(), engine.size());
    this.everyone =
        Communicator.reserved(
            ReservedContext.DECLARED_STATE, RankGroup.range(engine.size()), engine.rank());
  }

  static boolean isOurs(Envelope envelope) {
    return envelope.context().pointToPoint().equals(ReservedContext.DECLARED_STATE.context());
  }

  void barrier(String name) {
    run(name, new Collective(), CollectiveKind.BARRIER);
  }

  /** Every rank's bytes, by rank. */
  List<byte[]> allGather(String name, byte[] own) {
    int[] lengths = new int[engine.size()];
    Collective sizes = new Collective();
    sizes.send().set(new int[] {own.length}, 0, 1, INT);
    sizes.receive().set(lengths, 0, 1, INT);
    run(name, sizes, CollectiveKind.ALLGATHER);

    ByteBuffer all = ByteBuffer.allocate(Arrays.stream(lengths).reduce(0, Math::addExact));
    Collective contents = new Collective();
    contents.send().set(own, 0, own.length, BYTE);
    contents.receive().set(all.array(), 0, lengths, null, 1, BYTE);
    run(name, contents, CollectiveKind.ALLGATHERV);
    List<byte[]> each = Arrays.stream(lengths).mapToObj(byte[]::new).toList();
    each.forEach(all::get);
    return each;
  }

  /** A barrier after which all that any rank sent before it has arrived. */
  void awaitDelivery(String name) {
    // Unlike the waits below, a collective fails if a rank has gone to Finalize instead.
    barrier(name);
    // A request for an echo would overtake the frames that still wait for room.
    rank.await(new ConditionWait(name, () -> !engine.hasBacklog(), true));
    engine.requestEchoes();
    rank.await(new ConditionWait(name, () -> !engine.awaitsEchoes(), true));
    barrier(name);
  }

  /** On rank 0: sends a text to all other ranks, which pass it down a tree as they take it. */
  void announce(String name, String text) {
    for (int child : tree.childRanks()) {
      await(name, send(child, ANNOUNCEMENT, text.getBytes(StandardCharsets.UTF_8)));
    }
  }

  /** Waits for an announcement to arrive, with no request pending meanwhile. */
  void awaitAnnouncement(String name) {
    rank.await(new ConditionWait(name, () -> announcement() != null, true));
  }

  /** Takes the announcement that has arrived. */
  String takeAnnouncement(String name) {
    byte[] text = new byte[(int) requireNonNull(announcement()).bytes()];
    await(name, receive(tree.parentRank(), ANNOUNCEMENT, text));
    String announcement = new String(text, StandardCharsets.UTF_8);
    announce(name, announcement);
    return announcement;
  }

  private @Nullable UnexpectedMessage announcement() {
    return engine.probe(ReservedContext.DECLARED_STATE.context(), tree.parentRank(), ANNOUNCEMENT);
  }

  private Send send(int peer, int tag, byte[] bytes) {
    Send send = new Send();
    send.region().bindSource(bytes, 0, bytes.length, BYTE);
    send.to(ReservedContext.DECLARED_STATE.context(), peer, engine.rank(), tag, SendMode.STANDARD);
    engine.start(send);
    return send;
  }

  private Receive receive(int peer, int tag, byte[] bytes) {
    Receive receive = new Receive();
    receive.region().bindTarget(bytes, 0, bytes.length, BYTE);
    receive.from(ReservedContext.DECLARED_STATE.context(), peer, tag);
    engine.start(receive);
    return receive;
  }

  private void run(String name, Collective collective, CollectiveKind kind) {
    collective.start(engine, everyone, kind, 0, null);
    await(name, collective);
  }

  private void await(String name, Operation operation) {
    rank.await(new ConditionWait(name, operation::isComplete, true));
    MpiErrorException failure = operation.failure();
    if (failure != null) {
      throw new IllegalStateException(
          "all ranks must declare arrays and ask for checkpoints in the same order, but "
              + failure.getMessage(),
          failure);
    }
  }
}
