package io.dogear.messaging.transport.shm;

import io.dogear.base.jdk.Memory;
import io.dogear.datatype.jdk.LibraryCopy;

/** The one writer of a ring. */
final class RingWriter {
  private static final int MAX_PREFETCH_BYTES = 4 << 10;

  /** A run of one-line records fetches this many lines at a time, and not each in its turn. */
  private static final int STREAK_LINES = 32;

  /** A record that comes after so many in a row suggests that more will follow. */
  private static final int MIN_STREAK = 2;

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

  /**
   * Publishes the frame that was claimed.
   *
   * @param streak how many frames the rank has just written to this ring, with no poll in between
   */
  void publish(int frameBytes, int streak) {
    int recordBytes = RingLayout.recordBytes(frameBytes);
    long end = position + recordBytes;
    // Old bytes where the next header goes could pass for it. Looking is cheaper than clearing.
    if (RingLayout.isHeader(Memory.getLong(at(end)), end)) {
      Memory.putLong(at(end), 0);
    }
    Memory.putLongRelease(
        at(position), ((long) RingLayout.positionTag(position) << 32) | frameBytes);
    position = end;
    if (recordBytes == RingLayout.LINE_BYTES) {
      if ((streak & (STREAK_LINES - 1)) == MIN_STREAK) {
        prefetchForWrite(end, STREAK_LINES * RingLayout.LINE_BYTES);
      }
    } else if (!LibraryCopy.copies(frameBytes)) {
      prefetchForWrite(end, Math.min(recordBytes, MAX_PREFETCH_BYTES));
    }
  }

  /**
   * Writes to the cache lines that the next records are likely to fill, so that the lines move from
   * the reader's core together, and while the writer has time. The first line is left out, since
   * the reader polls it. The C library's copy fetches no lines, so this would only slow it.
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
