package io.dogear.store.part;

import io.dogear.base.jdk.Memory;
import org.jspecify.annotations.Nullable;

/**
 * Some of the program's memory, seen as the sequence of bytes that a part holds of it. Several
 * threads may move different ranges at once.
 */
public interface PartBytes {
  /** How much is moved at a time through a buffer in between. */
  int STAGE_BYTES = 256 << 10;

  /** Copies a range of the sequence to raw {@link Memory}. */
  void pack(long offset, @Nullable Object base, long address, long bytes);

  /** Fills a range of the sequence from raw {@link Memory}. */
  void unpack(long offset, @Nullable Object base, long address, long bytes);

  /** The bytes that start at a place in raw {@link Memory}. */
  record Contiguous(@Nullable Object array, long start) implements PartBytes {
    @Override
    public void pack(long offset, @Nullable Object base, long address, long bytes) {
      Memory.copy(array, start + offset, base, address, bytes);
    }

    @Override
    public void unpack(long offset, @Nullable Object base, long address, long bytes) {
      Memory.copy(base, address, array, start + offset, bytes);
    }
  }
}
