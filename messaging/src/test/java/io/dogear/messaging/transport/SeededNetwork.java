package io.dogear.messaging.transport;

import io.dogear.base.jdk.Memory;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;

/**
 * The transports of many ranks on one thread. A seed decides when a channel is full and which
 * frames have arrived, so a poll may deliver nothing although frames are on their way.
 */
public final class SeededNetwork {
  private static final int MAX_FRAME_BYTES = 1 << 16;
  private static final ThreadLocal<Long> SCRATCH =
      ThreadLocal.withInitial(() -> Memory.allocate(MAX_FRAME_BYTES));

  private record Channel(int sender, ArrayDeque<byte[]> frames) {}

  private final SplittableRandom random;
  private final int frameBytes;
  private final int capacity;
  private final Endpoint[] endpoints;
  private final long scratch = SCRATCH.get();
  private int framesInFlight;

  /** A network whose frame size and capacity are drawn from the seed. */
  public SeededNetwork(int ranks, long seed) {
    this(ranks, seed, Transport.MIN_FRAME_BYTES << new SplittableRandom(~seed).nextInt(4));
  }

  public SeededNetwork(int ranks, long seed, int frameBytes) {
    this.random = new SplittableRandom(seed);
    this.frameBytes = Math.min(frameBytes, MAX_FRAME_BYTES);
    this.capacity = 1 << random.nextInt(5);
    this.endpoints = new Endpoint[ranks];
    for (int rank = 0; rank < ranks; rank++) {
      endpoints[rank] = new Endpoint(rank);
    }
  }

  public Transport transport(int rank) {
    return endpoints[rank];
  }

  /** Whether every frame that was sent has been delivered. */
  public boolean isQuiet() {
    return framesInFlight == 0;
  }

  private final class Endpoint implements Transport {
    private final int rank;
    private final Map<Integer, Channel> bySender = new HashMap<>();
    private final List<Channel> busy = new ArrayList<>();

    Endpoint(int rank) {
      this.rank = rank;
    }

    @Override
    public int rank() {
      return rank;
    }

    @Override
    public int size() {
      return endpoints.length;
    }

    @Override
    public int maxFrameBytes(int peer) {
      return frameBytes;
    }

    @Override
    public long claim(int peer, int bytes) {
      if (bytes > frameBytes) {
        throw new AssertionError("a frame of " + bytes + " bytes");
      }
      Channel channel = endpoints[peer].bySender.get(rank);
      return channel != null && channel.frames.size() >= capacity ? 0 : scratch;
    }

    @Override
    public void publish(int peer, int bytes) {
      byte[] frame = new byte[bytes];
      Memory.copy(null, scratch, frame, Memory.BYTES, bytes);
      Endpoint receiver = endpoints[peer];
      Channel channel = receiver.bySender.get(rank);
      if (channel == null) {
        channel = new Channel(rank, new ArrayDeque<>(2));
        receiver.bySender.put(rank, channel);
        receiver.busy.add(channel);
      }
      channel.frames.add(frame);
      framesInFlight++;
    }

    @Override
    public int poll(FrameHandler handler) {
      int delivered = 0;
      List<Integer> stopped = new ArrayList<>();
      for (int wanted = random.nextInt(4 + busy.size()); delivered < wanted && !busy.isEmpty(); ) {
        int pick = random.nextInt(busy.size());
        Channel channel = busy.get(pick);
        if (stopped.contains(channel.sender)) {
          break;
        }
        boolean more = deliver(pick, handler);
        delivered++;
        if (!more) {
          stopped.add(channel.sender);
        }
      }
      return delivered;
    }

    @Override
    public int poll(int peer, FrameHandler handler) {
      Channel channel = bySender.get(peer);
      if (channel == null || random.nextInt(3) == 0) {
        return 0;
      }
      deliver(busy.indexOf(channel), handler);
      return 1;
    }

    private boolean deliver(int pick, FrameHandler handler) {
      Channel channel = busy.get(pick);
      byte[] frame = channel.frames.element();
      boolean more = handler.onFrame(channel.sender, frame, Memory.BYTES, frame.length);
      channel.frames.remove();
      if (channel.frames.isEmpty()) {
        bySender.remove(channel.sender);
        busy.set(pick, busy.getLast());
        busy.removeLast();
      }
      framesInFlight--;
      return more;
    }

    @Override
    public void close() {}
  }
}
