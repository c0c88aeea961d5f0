package io.dogear.ckpt.declared.rank;

import static java.util.Objects.requireNonNull;

import io.dogear.base.failure.RestartRefusedException;
import io.dogear.ckpt.declared.array.ArrayDeclaration;
import io.dogear.ckpt.declared.saved.SavedCommunicator;
import io.dogear.ckpt.declared.saved.SavedRank;
import io.dogear.messaging.MessageContext;
import io.dogear.messaging.call.Rank;
import io.dogear.messaging.comm.Communicator;
import io.dogear.messaging.engine.Engine;
import io.dogear.messaging.engine.Envelope;
import io.dogear.messaging.engine.Traffic;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The first point after a restart, at which all ranks put their channels back as they were at the
 * cut. The point has two barriers. After the first, set-up is over on all ranks, so no receive of
 * set-up can match a replayed message. Before the second, no rank sends anything new, so nothing
 * overtakes a replayed message.
 */
final class ChannelReplay {
  private static final String NAME = "first checkpoint point";

  private record Content(Envelope envelope, ByteBuffer bytes) {
    Content(Traffic.Head message) {
      this(message.envelope(), ByteBuffer.wrap(message.bytes()));
    }
  }

  private ChannelReplay() {}

  /** The caller holds the engine. */
  static void run(
      Rank rank, DeclarationExchange exchange, RestoredDeclarations saved, Runnable setUpEnded) {
    Engine engine = rank.engine();
    exchange.awaitDelivery(NAME);
    if (!engine.isIdle() || rank.liveHandles().uncollected() > 0) {
      throw new RestartRefusedException(
          "rank %d has a request pending at its first checkpoint point, but had none when it was saved. Start that request only if DeclaredState.isResumed() is false"
              .formatted(engine.rank()));
    }
    lineUp(rank.liveHandles().communicators(), saved);
    dropRepeats(engine, saved.messages());
    saved.messages().forEach(engine::readmit);
    setUpEnded.run();
    saved.restore(rank.liveHandles().files());
    exchange.barrier(NAME);
  }

  /** A collective may have been over for some ranks at the cut, and yet to come for others. */
  private static void lineUp(List<Communicator> made, RestoredDeclarations saved) {
    Map<Long, Communicator> byIdentity = new HashMap<>();
    made.forEach(each -> byIdentity.put(each.identity(), each));
    Set<MessageContext> gone = new HashSet<>();
    for (SavedCommunicator old : saved.communicators()) {
      Communicator again = byIdentity.get(old.identity());
      if (again == null) {
        gone.add(old.context());
      } else {
        again.continueAt(old.collectives());
      }
    }
    List<String> stranded =
        saved.messages().stream()
            .map(Traffic.Head::envelope)
            .filter(envelope -> gone.contains(envelope.context().pointToPoint()))
            .map(SavedRank::describe)
            .toList();
    if (!stranded.isEmpty()) {
      throw new RestartRefusedException(
          "messages were in flight on communicators that have not been made again: "
              + ArrayDeclaration.few(stranded, "; ")
              + ". Make the same communicators, in the same order, before the first point");
    }
  }

  /**
   * Set-up may have sent messages that are to be received after the point. If the log holds such a
   * message too, byte for byte, it is the same message sent again. Any other such message would be
   * one too many.
   */
  private static void dropRepeats(Engine engine, List<Traffic.Head> logged) {
    List<Traffic.Head> early = new ArrayList<>();
    engine.listInFlight(
        traffic -> {
          if (traffic instanceof Traffic.Head head
              && !DeclarationExchange.isOurs(head.envelope())) {
            early.add(head);
          }
        });
    Map<Content, Integer> copies = new HashMap<>();
    if (!early.isEmpty()) {
      logged.forEach(message -> copies.merge(new Content(message), 1, Integer::sum));
    }
    for (Traffic.Head message : early) {
      Envelope envelope = message.envelope();
      if (message.ticket() != 0 || copies.merge(new Content(message), -1, Integer::sum) < 0) {
        throw new RestartRefusedException(
            SavedRank.describe(envelope)
                + " was sent before the first checkpoint point and not received by then, and the"
                + " checkpoint has no such message in flight. Send that message only if DeclaredState.isResumed() is false");
      }
      engine.drop(
          requireNonNull(engine.claim(envelope.context(), envelope.source(), envelope.tag())));
    }
  }
}
