package io.dogear.messaging.transport.shm;

import io.dogear.base.jdk.Memory;
import io.dogear.messaging.transport.Transport;

/** The one reader of a ring. */
final class RingReader {
  private static final int MAX_FRAMES = 64;

  private final int peer;
  private final long readPositionAt;
  private final long records;
  private final int ringBytes;
  private long position;

  RingReader(int peer, long address, int ringBytes) {
    this.peer = peer;
    this.readPositionAt = address;
    this.records = address + RingLayout.POSITION_BYTES;
    this.ringBytes = ringBytes;
  }

  /** This check is all that a waiting loop holds, so the loop is short and quick to compile. */
  int poll(Transport.FrameHandler handler) {
    return RingLayout.isHeader(Memory.getLongAcquire(record()), position) ? read(handler) : 0;
  }

  private long record() {
    return records + (position & (ringBytes - 1));
  }

  private int read(Transport.FrameHandler handler) {
    int frames = 0;
    boolean more = true;
    while (more && frames < MAX_FRAMES) {
      long record = record();
      long header = Memory.getLongAcquire(record);
      if (!RingLayout.isHeader(header, position)) {
        break;
      }
      more = handler.onFrame(peer, null, record + RingLayout.HEADER_BYTES, (int) header);
      position += RingLayout.recordBytes((int) header);
      Memory.putLongRelease(readPositionAt, position);
      frames++;
    }
    return frames;
  }
}
