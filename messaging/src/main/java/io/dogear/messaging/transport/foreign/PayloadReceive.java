package io.dogear.messaging.transport.foreign;

import io.dogear.base.jdk.Memory;
import io.dogear.datatype.buffer.BufferLoan;
import io.dogear.messaging.transport.Transport;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Receives the payload that a sender has lent, for one frame at a time. The payload goes into the
 * program's buffer if the engine lends that, and otherwise behind a copy of the frame's header.
 *
 * <p>The pump may call {@link #test}. All else is for the engine's thread.
 */
final class PayloadReceive {
  private final MpiLibrary mpi;
  private final FrameBuffer call = FrameBuffer.allocate(Abi.STATUS_BYTES);
  private @Nullable FrameBuffer staging;
  private @Nullable BufferLoan loan;
  private boolean started;
  private boolean receiving;
  private int peer;
  private int headerBytes;
  private int payloadBytes;

  PayloadReceive(MpiLibrary mpi) {
    this.mpi = mpi;
  }

  /** Starts to receive for a LENT record, unless that has been done. */
  void start(long record, Transport.@Nullable PayloadTarget target) {
    if (started) {
      return;
    }
    peer = PacketFormat.sender(record);
    headerBytes = PacketFormat.frameBytes(record);
    payloadBytes = Memory.getInt(PacketFormat.end(record));
    loan = target == null ? null : target.reserve(peer, payloadBytes);
    long address = loan != null ? loan.address() : stage(record + PacketFormat.HEADER_BYTES);
    mpi.startReceive(address, payloadBytes, peer, NativeTransport.PAYLOAD_TAG, call.request());
    started = true;
    receiving = true;
  }

  private long stage(long header) {
    if (staging == null) {
      staging = FrameBuffer.allocate(Transport.MIN_FRAME_BYTES + NativeTransport.MAX_LOAN_BYTES);
    }
    Memory.copy(null, header, null, staging.frame(), headerBytes);
    return staging.frame() + headerBytes;
  }

  /** Says whether the library has nothing left to write. */
  boolean test() {
    if (receiving && mpi.test(call.request(), call.frame())) {
      receiving = false;
      if (loan != null) {
        loan.end();
      }
    }
    return !receiving;
  }

  /** Hands the frame over, once it is whole, and answers as a handler does. */
  boolean deliver(Transport.FrameHandler handler, Transport.@Nullable PayloadTarget target) {
    boolean more =
        loan == null
            ? handler.onFrame(
                peer, null, Objects.requireNonNull(staging).frame(), headerBytes + payloadBytes)
            : target == null || target.onFilled(peer, payloadBytes);
    started = false;
    return more;
  }
}
