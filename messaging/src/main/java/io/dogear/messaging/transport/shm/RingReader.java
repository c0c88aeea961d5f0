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

  int poll(Transport.FrameHandler handler) {
    int frames = 0;
    boolean more = true;
    while (more && frames < MAX_FRAMES) {
      long record = records + (position & (ringBytes - 1));
      long header = Memory.getLongAcquire(record);
      if ((int) (header >>> 32) != RingLayout.positionTag(position)) {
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
