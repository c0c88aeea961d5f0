package io.dogear.image.heap;

import static io.dogear.base.jdk.Memory.BYTES;

import io.dogear.base.failure.DamagedDataException;
import io.dogear.base.jdk.Memory;
import io.dogear.image.jdk.hotspot.RawFields;
import io.dogear.store.part.PartReader;
import org.jspecify.annotations.Nullable;

/**
 * Reads what a {@link HeapOutput} wrote. Reading past the end throws {@link DamagedDataException}.
 */
final class HeapInput implements AutoCloseable {
  private static final int BUFFER_BYTES = 1 << 16;

  private final PartReader part;
  private final byte[] buffer;
  private int next;
  private int end;
  private long unread;

  HeapInput(PartReader part) {
    this.part = part;
    unread = part.length();
    buffer = new byte[Math.clamp(unread, Long.BYTES, BUFFER_BYTES)];
  }

  static DamagedDataException damaged(String what) {
    return new DamagedDataException("the heap makes no sense: " + what);
  }

  long remaining() {
    return unread + end - next;
  }

  long unsigned() {
    if (next < end && buffer[next] >= 0) {
      return buffer[next++];
    }
    long value = 0;
    for (int shift = 0; shift < Long.SIZE; shift += 7) {
      require(1);
      byte group = buffer[next++];
      value |= (long) (group & 0x7f) << shift;
      if (group >= 0) {
        return value;
      }
    }
    throw damaged("a number is too long");
  }

  long signed() {
    long value = unsigned();
    return (value >>> 1) ^ -(value & 1);
  }

  /** Reads a number from 0 to this limit. */
  int atMost(long limit) {
    long value = unsigned();
    if (value < 0 || value > Math.min(limit, Integer.MAX_VALUE)) {
      throw damaged(Long.toUnsignedString(value) + " is over its limit of " + limit);
    }
    return (int) value;
  }

  /** Reads the bits of a primitive field into it. */
  void field(Object object, long offset, int width) {
    require(width);
    RawFields.copyIn(object, offset, width, buffer, next);
    next += width;
  }

  /** Reads a few bytes: no more than the buffer holds. */
  void raw(@Nullable Object base, long address, int bytes) {
    require(bytes);
    Memory.copy(buffer, BYTES + next, base, address, bytes);
    next += bytes;
  }

  void skip(int bytes) {
    for (int left = bytes; left > 0; ) {
      require(1);
      int step = Math.min(left, end - next);
      next += step;
      left -= step;
    }
  }

  void rewind() {
    part.seek(0);
    unread = part.length();
    next = 0;
    end = 0;
  }

  void expectEnd() {
    if (remaining() != 0) {
      throw damaged(remaining() + " bytes are left over");
    }
  }

  @Override
  public void close() {
    part.close();
  }

  private void require(int bytes) {
    if (end - next < bytes) {
      refill(bytes);
    }
  }

  private void refill(int bytes) {
    int kept = end - next;
    int added = (int) Math.min(buffer.length - kept, unread);
    if (kept + added < bytes) {
      throw damaged("it ends early");
    }
    System.arraycopy(buffer, next, buffer, 0, kept);
    part.read(buffer, kept, added);
    unread -= added;
    next = 0;
    end = kept + added;
  }
}
