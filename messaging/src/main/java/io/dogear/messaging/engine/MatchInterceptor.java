package io.dogear.messaging.engine;

import java.util.List;

/**
 * The one way for a test of a job to interfere with matching. An engine has none unless {@link
 * Engine#intercept} is called, and then sends every message past it.
 */
public interface MatchInterceptor {
  /**
   * Whether to keep an arriving message from all receives and probes, until it is given to {@link
   * Engine#offer}. If the heap has no room for the message, the engine asks about it again.
   *
   * @param sender the sender's world rank
   */
  boolean withholds(int sender, long contextId, int tag);

  /** The list to which the engine adds the withheld messages. They count as in flight. */
  List<UnexpectedMessage> withheld();

  /** Sees a receive that has matched, before any byte moves. It may {@link Receive#refuse} it. */
  void onMatch(Receive receive);
}
