package io.dogear.messaging.rma;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;

/**
 * Bounds the bytes of puts and accumulates that one origin has sent and its target has not carried
 * out. A channel's own size is no bound: during a checkpoint, a target that has not cut yet keeps
 * such frames in its heap.
 *
 * <p>Both ends work the limit out from the window's size alone, so they agree in every run.
 */
final class WriteCredit {
  /** What all origins together may have outstanding at one target, unless they are very many. */
  private static final long TARGET_BYTES = 32 << 20;

  private static final long MIN_BYTES = 128 << 10;
  private static final long MAX_BYTES = 8 << 20;

  /** What a frame that is kept takes beside its payload. */
  private static final int OVERHEAD_BYTES = 128;

  private final long limitBytes;

  /** What this rank has spent as an origin, and has not got back. */
  private long spentBytes;

  /** What this rank has carried out as a target, and has not given back. */
  private long servedBytes;

  WriteCredit(int ranks) {
    limitBytes = Math.clamp(TARGET_BYTES / ranks, MIN_BYTES, MAX_BYTES);
  }

  boolean isSpent() {
    return spentBytes >= limitBytes;
  }

  void spend(int pieceBytes) {
    spentBytes += pieceBytes + OVERHEAD_BYTES;
  }

  void regain(long bytes) {
    spentBytes -= bytes;
  }

  /** Counts a piece that has come, and returns how much credit to give back now, which may be 0. */
  long onServed(int pieceBytes) {
    servedBytes += pieceBytes + OVERHEAD_BYTES;
    if (servedBytes < limitBytes / 4) {
      return 0;
    }
    long due = servedBytes;
    servedBytes = 0;
    return due;
  }

  void save(RecordWriter out) {
    out.writeLong(spentBytes);
    out.writeLong(servedBytes);
  }

  void load(RecordReader in) {
    spentBytes = in.readLong();
    servedBytes = in.readLong();
  }
}
