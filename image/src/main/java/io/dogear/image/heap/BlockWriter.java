package io.dogear.image.heap;

import io.dogear.store.part.PartBytes;
import io.dogear.store.part.PartSink;
import io.dogear.store.part.PartWriter;
import org.jspecify.annotations.Nullable;

/**
 * Writes raw data, placed so that what has not changed falls into the same storage blocks as in the
 * last checkpoint, whatever has come or gone before it.
 */
final class BlockWriter implements AutoCloseable {
  /** Data of this size has storage blocks of its own. */
  private static final long LARGE_BYTES = 1 << 14;

  /** Smaller data is packed in runs of about this size. */
  private static final long RUN_BYTES = 1 << 16;

  /** Smaller data is quicker to copy than to hand to another thread. */
  private static final long LATER_BYTES = 1 << 11;

  private final PartSink parts;
  private @Nullable PartWriter part;
  private boolean afterLarge;

  BlockWriter(PartSink parts) {
    this.parts = parts;
  }

  /**
   * Writes small data to a stream. Larger data goes to the blocks, and the stream gets its
   * position.
   *
   * @param hash the owner's identity hash. The hash picks where runs start, because it is the same
   *     in every checkpoint.
   */
  void write(HeapOutput stream, @Nullable Object base, long address, long bytes, int hash) {
    if (bytes < HeapFormat.BLOCK_BYTES) {
      stream.raw(base, address, (int) bytes);
    } else {
      place(stream, bytes, hash).write(base, address, bytes);
    }
  }

  /** As {@link #write}, for memory that stays allocated and unchanged until this is closed. */
  void writeLater(HeapOutput stream, @Nullable Object base, long address, long bytes, int hash) {
    if (bytes < LATER_BYTES) {
      write(stream, base, address, bytes, hash);
    } else {
      place(stream, bytes, hash).writeLater(new PartBytes.Contiguous(base, address), bytes);
    }
  }

  private PartWriter place(HeapOutput stream, long bytes, int hash) {
    if (part == null) {
      part = parts.create(HeapFormat.BLOCKS);
    }
    boolean large = bytes >= LARGE_BYTES;
    if (large || afterLarge || ((hash * RUN_BYTES) >>> 31) < bytes) {
      part.boundary();
    }
    afterLarge = large;
    stream.unsigned(part.position());
    return part;
  }

  long position() {
    return part == null ? 0 : part.position();
  }

  @Override
  public void close() {
    if (part != null) {
      part.close();
    }
  }
}
