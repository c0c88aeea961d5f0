package io.dogear.image.heap;

import io.dogear.store.part.PartBytes;
import io.dogear.store.part.PartReader;
import io.dogear.store.part.PartSource;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads what a {@link BlockWriter} wrote, straight into its new place. */
final class BlockReader implements AutoCloseable {
  private final @Nullable PartReader part;
  private long unclaimedBytes;

  BlockReader(PartSource parts) {
    part = parts.has(HeapFormat.BLOCKS) ? parts.open(HeapFormat.BLOCKS) : null;
    unclaimedBytes = part == null ? 0 : part.length();
  }

  /** Checks a size before memory is allocated for it: all sizes together fit the part. */
  void claim(long bytes) {
    if (bytes < 0 || (bytes >= HeapFormat.BLOCK_BYTES && bytes > unclaimedBytes)) {
      throw HeapInput.damaged("it has no " + bytes + " bytes of data");
    }
    if (bytes >= HeapFormat.BLOCK_BYTES) {
      unclaimedBytes -= bytes;
    }
  }

  /** Reads data whose size has been claimed. */
  void read(HeapInput stream, @Nullable Object base, long address, long bytes) {
    if (bytes < HeapFormat.BLOCK_BYTES) {
      stream.raw(base, address, (int) bytes);
    } else {
      locate(stream).read(base, address, bytes);
    }
  }

  /**
   * As {@link #read}, but the data may be missing until {@link #awaitReads}. The memory must stay
   * allocated until then, or until this is closed.
   */
  void readLater(HeapInput stream, @Nullable Object base, long address, long bytes) {
    if (bytes < HeapFormat.BLOCK_BYTES) {
      read(stream, base, address, bytes);
    } else {
      locate(stream).readLater(new PartBytes.Contiguous(base, address), bytes);
    }
  }

  void awaitReads() {
    if (part != null) {
      part.awaitReads();
    }
  }

  private PartReader locate(HeapInput stream) {
    PartReader blocks = Objects.requireNonNull(part);
    blocks.seek(stream.unsigned());
    return blocks;
  }

  @Override
  public void close() {
    if (part != null) {
      part.close();
    }
  }
}
