package io.dogear.messaging.engine;

import io.dogear.base.jdk.Memory;
import io.dogear.datatype.TypeMap;
import io.dogear.datatype.buffer.BufferLoan;
import io.dogear.messaging.transport.Transport;
import org.jspecify.annotations.Nullable;

/**
 * Writes frames to one peer. Each method writes what there is room for, and says whether it wrote
 * everything. Nothing here is saved: after a restart, types are described to the peer again.
 */
final class FrameWriter {
  static final int NO_ROOM = -1;

  private final Transport transport;
  private final int peer;
  private final int fragmentBytes;
  private final FrameFiller filler;
  private long framesSent;

  /** The types that the peer knows, each in the slot that its hash picks. */
  private @Nullable TypeMap @Nullable [] described;

  private @Nullable TypeMap describing;
  private byte[] descriptor = {};
  private int descriptorSent;

  FrameWriter(Transport transport, int peer, FrameFiller filler) {
    this.transport = transport;
    this.filler = filler;
    this.peer = peer;
    this.fragmentBytes = (transport.maxFrameBytes(peer) - FrameFormat.PAYLOAD_AT) & -16;
  }

  /** Whether one WHOLE frame can carry a send. Such a frame has no field for the count. */
  boolean fitsWhole(Send send) {
    return send.totalBytes <= fragmentBytesOf(send)
        && send.type.size() > 0
        && !send.type.holdsObjects()
        && loanBytes(send) == 0;
  }

  /** How much of a send's buffer to lend to the transport at a time, or 0 to copy the bytes. */
  private int loanBytes(Send send) {
    int bytes = transport.loanBytes(peer, send.totalBytes);
    return bytes > 0 && send.isLendable() ? bytes : 0;
  }

  private long fragmentBytesOf(Send send) {
    return Math.min(fragmentBytes, transport.fragmentBytes(peer, send.totalBytes));
  }

  /** The slot by which the peer knows this type, once it has been described, or NO_ROOM. */
  int slotOf(TypeMap type) {
    int id = type.predefinedId();
    return id >= 0 ? id : derivedSlotOf(type);
  }

  @SuppressWarnings("ReferenceEquality") // Comparing descriptors may take long.
  private int derivedSlotOf(TypeMap type) {
    if (described == null) {
      described = new TypeMap[FrameFormat.DERIVED_SLOTS];
    }
    int place = (type.hashCode() * 0x9E3779B9) >>> 24;
    int slot = FrameFormat.PREDEFINED_SLOTS + place;
    TypeMap known = described[place];
    if (known != type) {
      if (!type.equals(known) && !describe(type, slot)) {
        return NO_ROOM;
      }
      described[place] = type;
    }
    return slot;
  }

  /** The first frame of a description carries its length, and the others carry 0. */
  private boolean describe(TypeMap type, int slot) {
    if (!type.equals(describing)) {
      describing = type;
      descriptor = type.toBytes();
      descriptorSent = 0;
    }
    while (descriptorSent < descriptor.length) {
      int bytes = Math.min(fragmentBytes, descriptor.length - descriptorSent);
      long frame = transport.claim(peer, FrameFormat.PAYLOAD_AT + bytes);
      if (frame == 0) {
        return false;
      }
      FrameFormat.putStart(
          frame, FrameFormat.TYPE, slot, descriptorSent == 0 ? descriptor.length : 0, 0);
      Memory.copy(
          descriptor, Memory.BYTES + descriptorSent, null, frame + FrameFormat.PAYLOAD_AT, bytes);
      publish(FrameFormat.PAYLOAD_AT + bytes);
      descriptorSent += bytes;
    }
    describing = null;
    descriptor = new byte[0];
    return true;
  }

  boolean writeWhole(Send send, int slot) {
    int bytes = (int) send.totalBytes;
    long frame = claimWhole(bytes);
    if (frame == 0) {
      return false;
    }
    filler.fill(send, frame + FrameFormat.PAYLOAD_AT, bytes);
    FrameFormat.putEnvelope(frame, FrameFormat.WHOLE, slot, send);
    publishWhole(bytes);
    return true;
  }

  /** The address of a WHOLE frame with this much payload, or 0 if there is no room. */
  long claimWhole(int bytes) {
    return bytes <= fragmentBytes ? transport.claim(peer, FrameFormat.PAYLOAD_AT + bytes) : 0;
  }

  void publishWhole(int bytes) {
    publish(FrameFormat.PAYLOAD_AT + bytes);
  }

  boolean writeHead(Send send, int slot) {
    int sample = send.ticket == 0 ? 0 : (int) Math.min(send.totalBytes, FrameFormat.SAMPLE_BYTES);
    long frame = transport.claim(peer, FrameFormat.HEAD_BYTES + sample);
    if (frame == 0) {
      return false;
    }
    if (sample > 0) {
      send.pack(null, frame + FrameFormat.HEAD_BYTES, sample);
      send.movedBytes = 0;
    }
    FrameFormat.putHead(frame, slot, send);
    if (send.ticket == 0 && loanBytes(send) > 0) {
      transport.publishAhead(peer, FrameFormat.HEAD_BYTES);
      framesSent++;
    } else {
      publish(FrameFormat.HEAD_BYTES + sample);
    }
    return true;
  }

  boolean writeData(Send send) {
    int loanBytes = loanBytes(send);
    return loanBytes > 0 ? lendData(send, loanBytes) : copyData(send);
  }

  private boolean lendData(Send send, int loanBytes) {
    while (send.movedBytes < send.totalBytes) {
      long frame = transport.claim(peer, FrameFormat.PAYLOAD_AT);
      if (frame == 0) {
        return false;
      }
      BufferLoan loan = send.lend((int) Math.min(loanBytes, send.totalBytes - send.movedBytes));
      if (loan == null) {
        // Packing fails too, with an error that names the buffer.
        return copyData(send);
      }
      FrameFormat.putStart(frame, FrameFormat.DATA, 0, 0, 0);
      transport.publishWithLoan(peer, FrameFormat.PAYLOAD_AT, loan);
      framesSent++;
    }
    return true;
  }

  private boolean copyData(Send send) {
    long most = fragmentBytesOf(send);
    while (send.movedBytes < send.totalBytes) {
      int bytes = (int) Math.min(most, send.totalBytes - send.movedBytes);
      long frame = transport.claim(peer, FrameFormat.PAYLOAD_AT + bytes);
      if (frame == 0) {
        return false;
      }
      filler.fill(send, frame + FrameFormat.PAYLOAD_AT, bytes);
      FrameFormat.putStart(frame, FrameFormat.DATA, 0, 0, 0);
      publish(FrameFormat.PAYLOAD_AT + bytes);
    }
    return true;
  }

  /** Writes a BODY or a SIGNAL. */
  boolean writeControl(int kind, int which, long value) {
    long frame = transport.claim(peer, FrameFormat.SIGNAL_BYTES);
    if (frame == 0) {
      return false;
    }
    FrameFormat.putStart(frame, kind, 0, which, value);
    publish(FrameFormat.SIGNAL_BYTES);
    return true;
  }

  boolean writeMarker(Marker marker) {
    long frame = transport.claim(peer, FrameFormat.MARKER_BYTES);
    if (frame == 0) {
      return false;
    }
    FrameFormat.putStart(frame, FrameFormat.MARKER, 0, marker.kind(), marker.number());
    Memory.putLong(frame + FrameFormat.DETAIL_AT, marker.detail());
    Memory.putLong(frame + FrameFormat.FRAMES_AT, framesSent);
    publish(FrameFormat.MARKER_BYTES);
    return true;
  }

  long framesSent() {
    return framesSent;
  }

  int maxFrameBytes() {
    return FrameFormat.PAYLOAD_AT + fragmentBytes;
  }

  FrameFiller filler() {
    return filler;
  }

  /** The address of a frame of any kind, or 0 if there is no room. */
  long claim(int bytes) {
    return transport.claim(peer, bytes);
  }

  void publish(int bytes) {
    transport.publish(peer, bytes);
    framesSent++;
  }
}
