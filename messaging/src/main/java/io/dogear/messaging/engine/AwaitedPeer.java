package io.dogear.messaging.engine;

import io.dogear.messaging.MessageContext;
import io.dogear.messaging.ReservedContext;

/**
 * What an incomplete operation needs from another rank, for reports.
 *
 * @param rank the peer's world rank, or {@link Engine#ANY_SOURCE}
 * @param tag the message's tag, or {@link Engine#ANY_TAG}
 * @param toReceive whether the peer must receive a message, and not send one
 */
public record AwaitedPeer(MessageContext context, int rank, int tag, boolean toReceive) {
  /** Words that continue "it waits for". */
  public String describe() {
    String peer = rank == Engine.ANY_SOURCE ? "any rank" : "rank " + rank;
    if (context.isCollective()) {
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
