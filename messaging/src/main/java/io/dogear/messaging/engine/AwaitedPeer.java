package io.dogear.messaging.engine;

import io.dogear.messaging.MessageContext;
import io.dogear.messaging.ReservedContext;
import org.jspecify.annotations.Nullable;

/**
 * What an incomplete operation needs from another rank, for reports.
 *
 * @param rank the peer's world rank, or {@link Engine#ANY_SOURCE}
 * @param tag the message's tag, or {@link Engine#ANY_TAG}
 * @param toReceive whether the peer must receive a message, and not send one
 * @param need what is awaited if that is no message, as words with {@code %s} for the peer
 */
public record AwaitedPeer(
    MessageContext context, int rank, int tag, boolean toReceive, @Nullable String need) {
  /** A wait for a message, or for its receive. */
  public AwaitedPeer(MessageContext context, int rank, int tag, boolean toReceive) {
    this(context, rank, tag, toReceive, null);
  }

  /** Words that continue "it waits for". */
  public String describe() {
    String peer = rank == Engine.ANY_SOURCE ? "any rank" : "rank " + rank;
    if (need != null) {
      return need.formatted(peer);
    } else if (context.isCollective()) {
      return peer;
    }
    String message = tag == Engine.ANY_TAG ? "any tag" : "tag " + tag;
    if (!context.equals(ReservedContext.WORLD.context())) {
      message += " on communicator " + context.communicatorName();
    }
    return toReceive
        ? peer + " to receive a message with " + message
        : "a message from " + peer + " with " + message;
  }
}
