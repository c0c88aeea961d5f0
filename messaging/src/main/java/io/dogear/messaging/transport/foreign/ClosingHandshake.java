package io.dogear.messaging.transport.foreign;

import io.dogear.messaging.transport.Transport;
import java.util.ArrayDeque;

/**
 * Ends a transport so that no frame is left unreceived, as a native MPI demands. A rank sends a
 * last frame to each peer that it has sent to, and each peer answers once it is closing too. With
 * all its answers, the rank enters a dissemination barrier. So closing connects no pair of ranks
 * but the barrier's, of which there are lg N for each rank.
 *
 * <p>These frames are shorter than any of the engine's, and their length is all that they say. No
 * method waits.
 */
public final class ClosingHandshake {
  private static final int LAST = 1;
  private static final int ANSWER = 2;
  private static final int BARRIER = 3;

  private record Frame(int peer, int bytes) {}

  private final Transport transport;
  private final ArrayDeque<Frame> unsent = new ArrayDeque<>();
  private int awaitedAnswers;

  /** The distance of the barrier's current round, which is a power of two. */
  private int distance = 1;

  // The sums of the distances of the rounds whose frames have been sent, and have come.
  private int roundsSent;
  private int roundsHeard;

  public ClosingHandshake(Transport transport) {
    this.transport = transport;
  }

  /** Whether a frame of this length belongs to the handshake. */
  public static boolean owns(int bytes) {
    return bytes <= BARRIER;
  }

  /** Takes one of the handshake's frames, which may come before this rank begins to close. */
  public void onFrame(int peer, int bytes) {
    switch (bytes) {
      case LAST -> unsent.add(new Frame(peer, ANSWER));
      case ANSWER -> awaitedAnswers--;
      default -> roundsHeard |= Math.floorMod(transport.rank() - peer, transport.size());
    }
  }

  /** Begins, once the rank has sent its last frame to any of these peers. */
  public void begin(int[] peersSentTo) {
    for (int peer : peersSentTo) {
      unsent.add(new Frame(peer, LAST));
    }
    awaitedAnswers = peersSentTo.length;
  }

  /** Sends what it can, and says whether all ranks are closing and no frame will come any more. */
  public boolean advance() {
    while (awaitedAnswers == 0 && distance < transport.size()) {
      if ((roundsSent & distance) == 0) {
        unsent.add(new Frame((transport.rank() + distance) % transport.size(), BARRIER));
        roundsSent |= distance;
      }
      if ((roundsHeard & distance) == 0) {
        break;
      }
      distance *= 2;
    }
    for (Frame next; (next = unsent.peek()) != null; unsent.remove()) {
      if (transport.claim(next.peer, next.bytes) == 0) {
        return false;
      }
      transport.publish(next.peer, next.bytes);
    }
    return awaitedAnswers == 0 && distance >= transport.size();
  }
}
