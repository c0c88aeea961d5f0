package io.dogear.messaging.engine;

import io.dogear.base.jdk.Memory;
import io.dogear.base.record.RecordReader;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A message that has arrived, in whole or in part, and that no receive has matched. */
public final class UnexpectedMessage extends MessageTransfer {
  static final int MAX_STAGED_BYTES = Integer.MAX_VALUE - 16;

  /** Whether a matched probe took the message out of the queue, for the program to hold. */
  boolean claimed;

  /** The address of the bytes if they are kept outside the heap, and otherwise 0. */
  private long spilled;

  UnexpectedMessage() {}

  /** The sender's rank in the communicator. */
  public int source() {
    return source;
  }

  public int tag() {
    return tag;
  }

  public int callSignature() {
    return callSignature;
  }

  /** The message's packed size, or its number of objects. */
  public long bytes() {
    return statusBytes();
  }

  /** Becomes the message with this envelope. The old array is reused if its size is close. */
  void expect(MessageTransfer head, int firstBytes) {
    copyEnvelope(head);
    movedBytes = 0;
    int needed = ticket == 0 ? Math.toIntExact(totalBytes) : firstBytes;
    if (staged == null || staged.length < needed || staged.length > 2L * needed + 64) {
      staged = (byte[]) Memory.uninitialisedArray(byte.class, needed);
    }
  }

  /** Moves the bytes out of the heap, if the message is eager and has wholly arrived. */
  void spill() {
    if (staged != null && ticket == 0 && movedBytes == totalBytes && movedBytes > 0) {
      spilled = Memory.allocate(movedBytes);
      Memory.copy(staged, Memory.BYTES, null, spilled, movedBytes);
      staged = null;
    }
  }

  /** Brings the bytes back into the heap if they were spilled, as the message leaves the queue. */
  void unspill() {
    if (spilled != 0) {
      staged = arrived();
      Memory.free(spilled);
      spilled = 0;
    }
  }

  private byte[] arrived() {
    if (spilled == 0) {
      return Arrays.copyOf(Objects.requireNonNull(staged), (int) movedBytes);
    }
    byte[] copy = new byte[(int) movedBytes];
    Memory.copy(null, spilled, copy, Memory.BYTES, movedBytes);
    return copy;
  }

  void append(@Nullable Object base, long address, int bytes) {
    byte[] target = Objects.requireNonNull(staged);
    Objects.checkFromIndexSize(movedBytes, bytes, target.length);
    Memory.copy(base, address, target, Memory.BYTES + movedBytes, bytes);
    movedBytes += bytes;
  }

  Traffic.Head asTraffic(int receiver) {
    return new Traffic.Head(envelope(peer, receiver), ticket, arrived());
  }

  @Override
  public void loadRecord(RecordReader in) {
    super.loadRecord(in);
    claimed = true;
    if (staged == null || staged.length < movedBytes) {
      throw in.malformed("a probed message has lost its bytes");
    }
  }
}
