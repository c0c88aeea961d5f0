package io.dogear.ckpt.cut;

import io.dogear.base.jdk.Memory;
import io.dogear.messaging.transport.Transport;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.SplittableRandom;

/**
 * The transports of very many ranks on one thread. Each link has a delay of its own, and a few
 * links are very slow. Only a rank that has something to do takes any time, so 16,384 ranks take
 * seconds.
 */
final class TimedNetwork {
  private static final int FRAME_BYTES = Transport.MIN_FRAME_BYTES;
  private static final long SCRATCH = Memory.allocate(FRAME_BYTES);

  private record Event(long time, long order, Runnable action) implements Comparable<Event> {
    @Override
    public int compareTo(Event other) {
      return time != other.time ? Long.compare(time, other.time) : Long.compare(order, other.order);
    }
  }

  @SuppressWarnings("ArrayRecordComponent") // Frames are never compared.
  private record Frame(int sender, byte[] bytes) {}

  private final long seed;
  private final List<Endpoint> endpoints = new ArrayList<>();
  private final PriorityQueue<Event> events = new PriorityQueue<>();
  private long now;
  private long scheduled;

  TimedNetwork(int ranks, long seed) {
    this.seed = seed;
    for (int rank = 0; rank < ranks; rank++) {
      endpoints.add(new Endpoint(rank));
    }
  }

  Endpoint endpoint(int rank) {
    return endpoints.get(rank);
  }

  void after(int delay, Runnable action) {
    events.add(new Event(now + delay, scheduled++, action));
  }

  /** Runs until nothing is left to happen. */
  void settle() {
    for (Event next; (next = events.poll()) != null; ) {
      now = next.time;
      next.action.run();
    }
  }

  private int delayOf(int sender, int receiver) {
    SplittableRandom link = new SplittableRandom(seed ^ ((long) sender << 40 | receiver << 20));
    // A slow link between neighbours in the tree of ranks would hide the other slow links.
    boolean slow = Integer.bitCount(Math.abs(sender - receiver)) > 1 && link.nextInt(20) == 0;
    return 1 + link.nextInt(slow ? 5000 : 20);
  }

  /** One rank's transport, which counts what a native MPI would have to connect and carry. */
  final class Endpoint implements Transport {
    /** The ranks that this one has sent to, and those that it has sent to or heard from. */
    final Set<Integer> sentTo = new HashSet<>();

    final Set<Integer> connected = new HashSet<>();
    int framesSent;
    Runnable onArrival = () -> {};
    private final int rank;
    private final ArrayDeque<Frame> inbox = new ArrayDeque<>(1);

    Endpoint(int rank) {
      this.rank = rank;
    }

    @Override
    public int rank() {
      return rank;
    }

    @Override
    public int size() {
      return endpoints.size();
    }

    @Override
    public int maxFrameBytes(int peer) {
      return FRAME_BYTES;
    }

    @Override
    public long claim(int peer, int bytes) {
      return SCRATCH;
    }

    @Override
    public void publish(int peer, int bytes) {
      byte[] frame = new byte[bytes];
      Memory.copy(null, SCRATCH, frame, Memory.BYTES, bytes);
      Endpoint receiver = endpoints.get(peer);
      framesSent++;
      if (sentTo.add(peer) && peer != rank) {
        connected.add(peer);
        receiver.connected.add(rank);
      }
      after(
          delayOf(rank, peer),
          () -> {
            receiver.inbox.add(new Frame(rank, frame));
            receiver.onArrival.run();
          });
    }

    @Override
    public int poll(FrameHandler handler) {
      Frame next = inbox.poll();
      if (next != null) {
        boolean _ = handler.onFrame(next.sender, next.bytes, Memory.BYTES, next.bytes.length);
      }
      return next == null ? 0 : 1;
    }

    @Override
    public void close() {}
  }
}
