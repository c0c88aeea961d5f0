package io.dogear.messaging.transport.shm;

import io.dogear.base.jdk.Memory;

/** The one writer of a ring. */
final class RingWriter {
  private static final int MAX_PREFETCH_BYTES = 4 << 10;

  private final long readPositionAt;
  private final long records;
  private final int ringBytes;
  private long position;

  /** How far records may reach, as last seen. The line after them must be free too. */
  private long limit;

  RingWriter(long address, int ringBytes) {
    this.readPositionAt = address;
    this.records = address + RingLayout.POSITION_BYTES;
    this.ringBytes = ringBytes;
  }

  long claim(int frameBytes) {
    long end = position + RingLayout.recordBytes(frameBytes);
    if (end > limit) {
      limit = Memory.getLongAcquire(readPositionAt) + ringBytes - RingLayout.LINE_BYTES;
      if (end > limit) {
        return 0;
      }
    }
    return at(position) + RingLayout.HEADER_BYTES;
  }

  void publish(int frameBytes) {
    long end = position + RingLayout.recordBytes(frameBytes);
    // Old bytes where the next header goes could pass for it. Looking is cheaper than clearing.
    if ((int) (Memory.getLong(at(end)) >>> 32) == RingLayout.positionTag(end)) {
      Memory.putLong(at(end), 0);
    }
    Memory.putLongRelease(
        at(position), ((long) RingLayout.positionTag(position) << 32) | frameBytes);
    if (end - position > RingLayout.LINE_BYTES) {
      prefetchForWrite(end, Math.min(end - position, MAX_PREFETCH_BYTES));
    }
    position = end;
  }

  /**
   * Writes to the cache lines that another record of this size would fill, so that the lines move
   * from the reader's core while the writer has time. The first line is left out, since the reader
   * polls it.
   */
  private void prefetchForWrite(long start, long bytes) {
    long end = Math.min(start + bytes, limit);
    for (long line = start + RingLayout.LINE_BYTES; line < end; line += RingLayout.LINE_BYTES) {
      Memory.putLong(at(line), 0);
    }
  }

  private long at(long place) {
    return records + (place & (ringBytes - 1));
  }
}
