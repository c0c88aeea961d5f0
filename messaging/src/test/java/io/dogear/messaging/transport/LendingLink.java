package io.dogear.messaging.transport;

import io.dogear.base.jdk.Memory;
import io.dogear.datatype.buffer.BufferLoan;
import java.util.ArrayDeque;
import java.util.List;

/**
 * The transports of two ranks on one thread, which take loans as a native MPI does. A lent payload
 * takes two polls. The first writes half of it, and the second writes the rest and ends the loans.
 */
public final class LendingLink {
  public static final int LOAN_BYTES = 256;

  private static final int FRAME_BYTES = 512;
  private static final long SCRATCH = Memory.allocate(FRAME_BYTES);

  @SuppressWarnings("ArrayRecordComponent")
  private record Frame(int sender, byte[] bytes, BufferLoan payload) {}

  private final List<Endpoint> endpoints = List.of(new Endpoint(0), new Endpoint(1));
  private int bytesInPlace;

  public Transport transport(int rank) {
    return endpoints.get(rank);
  }

  /** How many bytes have gone from one program's buffer straight into the other's. */
  public int bytesInPlace() {
    return bytesInPlace;
  }

  private final class Endpoint implements Transport {
    private final int rank;
    private final ArrayDeque<Frame> arriving = new ArrayDeque<>();
    private PayloadTarget target;
    private BufferLoan place;

    Endpoint(int rank) {
      this.rank = rank;
    }

    @Override
    public int rank() {
      return rank;
    }

    @Override
    public int size() {
      return 2;
    }

    @Override
    public int maxFrameBytes(int peer) {
      return FRAME_BYTES;
    }

    @Override
    public long claim(int peer, int bytes) {
      return endpoints.get(peer).arriving.size() < 3 ? SCRATCH : 0;
    }

    @Override
    public void publish(int peer, int bytes) {
      publishWithLoan(peer, bytes, null);
    }

    @Override
    public int loanBytes(int peer, long messageBytes) {
      return messageBytes < LOAN_BYTES ? 0 : LOAN_BYTES;
    }

    @Override
    public void publishWithLoan(int peer, int bytes, BufferLoan payload) {
      byte[] frame = new byte[bytes + (payload == null ? 0 : payload.bytes())];
      Memory.copy(null, SCRATCH, frame, Memory.BYTES, bytes);
      endpoints.get(peer).arriving.add(new Frame(rank, frame, payload));
    }

    @Override
    public void receivePayloadsInto(PayloadTarget target) {
      this.target = target;
    }

    @Override
    public int poll(FrameHandler handler) {
      Frame frame = arriving.peek();
      if (frame == null) {
        return 0;
      }
      BufferLoan payload = frame.payload;
      if (place != null) {
        Memory.copy(null, payload.address(), null, place.address(), payload.bytes());
        bytesInPlace += payload.bytes();
        payload.end();
        place.end();
        place = null;
        target.onFilled(arriving.remove().sender, payload.bytes());
        return 1;
      } else if (payload != null) {
        place = target.reserve(frame.sender, payload.bytes());
        if (place != null) {
          Memory.copy(null, payload.address(), null, place.address(), payload.bytes() / 2);
          return 0;
        }
        long at = Memory.BYTES + frame.bytes.length - payload.bytes();
        Memory.copy(null, payload.address(), frame.bytes, at, payload.bytes());
        payload.end();
      }
      handler.onFrame(arriving.remove().sender, frame.bytes, Memory.BYTES, frame.bytes.length);
      return 1;
    }

    @Override
    public void close() {}
  }
}
