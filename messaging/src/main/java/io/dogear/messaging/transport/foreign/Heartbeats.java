package io.dogear.messaging.transport.foreign;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Empty messages between neighbouring hosts. Without them a cut link looks like a peer that has
 * nothing to say, and the job would wait for ever.
 */
final class Heartbeats {
  private static final int TAG = 2;

  private static final class Link {
    final int peer;
    final FrameBuffer out = FrameBuffer.allocate(1);
    final FrameBuffer in = FrameBuffer.allocate(1);
    boolean sending;
    boolean sentLast;
    boolean heardLast;
    final AtomicLong heard = new AtomicLong();

    Link(int peer) {
      this.peer = peer;
    }
  }

  private final MpiLibrary mpi;
  private final List<Link> links = new ArrayList<>();
  private final long status = FrameBuffer.allocate(Abi.STATUS_BYTES).frame();

  /** Each of these peers must name this rank as well. */
  Heartbeats(MpiLibrary mpi, List<Integer> peers) {
    this.mpi = mpi;
    for (int peer : peers) {
      Link link = new Link(peer);
      links.add(link);
      listen(link);
    }
  }

  /** How many beats have come from the peer with this index. Any thread may ask at any time. */
  long heard(int index) {
    return links.get(index).heard.get();
  }

  /** Takes the beats that have come, and sends each peer one unless the last is still going. */
  void exchange() {
    for (Link link : links) {
      receive(link);
      if (isSendDone(link)) {
        send(link, 0);
      }
    }
  }

  /**
   * Takes a step towards the end, and says whether it has been reached. Each side's last beat has
   * one byte, so that none is left unreceived.
   */
  boolean finish() {
    boolean finished = true;
    for (Link link : links) {
      receive(link);
      if (!link.sentLast && isSendDone(link)) {
        link.sentLast = true;
        send(link, 1);
      }
      finished &= link.heardLast && link.sentLast && isSendDone(link);
    }
    return finished;
  }

  private void receive(Link link) {
    while (!link.heardLast && mpi.test(link.in.request(), status)) {
      link.heard.incrementAndGet();
      link.heardLast = mpi.receivedBytes(status) > 0;
      if (!link.heardLast) {
        listen(link);
      }
    }
  }

  private void send(Link link, int bytes) {
    mpi.startSend(link.out.frame(), bytes, link.peer, TAG, link.out.request());
    link.sending = true;
  }

  private boolean isSendDone(Link link) {
    link.sending = link.sending && !mpi.test(link.out.request(), status);
    return !link.sending;
  }

  private void listen(Link link) {
    mpi.startReceive(link.in.frame(), 1, link.peer, TAG, link.in.request());
  }
}
