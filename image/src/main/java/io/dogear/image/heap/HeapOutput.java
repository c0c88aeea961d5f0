package io.dogear.image.heap;

import static io.dogear.base.jdk.Memory.BYTES;

import io.dogear.base.jdk.Memory;
import io.dogear.image.jdk.hotspot.RawFields;
import io.dogear.store.part.PartWriter;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Buffers small values on their way to a part, or collects them if there is no part.
 *
 * <p>An {@code Encoder} would not do: it holds all its bytes in one array, and a heap's streams may
 * be larger than any array or than the free memory.
 */
final class HeapOutput implements AutoCloseable {
  private static final int FLUSH_BYTES = 1 << 16;
  private static final int LONGEST_NUMBER_BYTES = 10;

  private final @Nullable PartWriter part;
  private byte[] buffer = new byte[256];
  private int length;
  private long flushedBytes;

  HeapOutput(@Nullable PartWriter part) {
    this.part = part;
  }

  /** Writes a number in groups of seven bits, lowest first. */
  void unsigned(long value) {
    reserve(LONGEST_NUMBER_BYTES);
    long rest = value;
    while ((rest & ~0x7fL) != 0) {
      buffer[length++] = (byte) (rest | 0x80);
      rest >>>= 7;
    }
    buffer[length++] = (byte) rest;
  }

  void signed(long value) {
    unsigned((value << 1) ^ (value >> 63));
  }

  /** Writes the bits of a primitive field. */
  void field(Object object, long offset, int width) {
    reserve(Long.BYTES);
    RawFields.copyOut(object, offset, width, buffer, length);
    length += width;
  }

  void raw(@Nullable Object base, long address, int bytes) {
    reserve(bytes);
    Memory.copy(base, address, buffer, BYTES + length, bytes);
    length += bytes;
  }

  /** Writes the length and the bytes that another output has collected, and empties that output. */
  void take(HeapOutput collected) {
    unsigned(collected.length);
    raw(collected.buffer, BYTES, collected.length);
    collected.length = 0;
  }

  /** How many bytes have been written. */
  long position() {
    return flushedBytes + length;
  }

  @Override
  public void close() {
    if (part != null) {
      part.write(buffer, 0, length);
      part.close();
    }
  }

  private void reserve(int bytes) {
    if (buffer.length - length < bytes) {
      makeRoom(bytes);
    }
  }

  private void makeRoom(int bytes) {
    if (part != null && buffer.length >= FLUSH_BYTES) {
      part.write(buffer, 0, length);
      flushedBytes += length;
      length = 0;
    }
    if (buffer.length - length < bytes) {
      buffer = Arrays.copyOf(buffer, Math.max(Math.addExact(length, bytes), 2 * buffer.length));
    }
  }
}
