package io.dogear.datatype.jdk;

import jdk.internal.misc.Unsafe;
import org.jspecify.annotations.Nullable;

/** Copies adjacent bytes, unchecked. */
public final class ByteCopy {
  static final Unsafe UNSAFE = Unsafe.getUnsafe();

  /**
   * A copy delays garbage collection and every other JVM safepoint, so a long copy goes in pieces.
   */
  private static final long PIECE_BYTES = 1 << 22;

  /** Up to here, a loop is over before a call to the JVM's copy has begun. */
  private static final int LOOPED_BYTES = 64;

  private ByteCopy() {}

  /** Copies between two places that are the same or do not overlap. */
  public static void bytes(
      @Nullable Object from, long source, @Nullable Object to, long target, long bytes) {
    // Two words that may overlap cover each range of short lengths, without a call or a loop.
    if (bytes >= 8 && bytes <= 16) {
      long head = UNSAFE.getLongUnaligned(from, source);
      long tail = UNSAFE.getLongUnaligned(from, source + bytes - 8);
      UNSAFE.putLongUnaligned(to, target, head);
      UNSAFE.putLongUnaligned(to, target + bytes - 8, tail);
    } else if (bytes < 8) {
      few(from, source, to, target, (int) bytes);
    } else if (bytes <= LOOPED_BYTES) {
      words(from, source, to, target, (int) bytes);
    } else {
      many(from, source, to, target, bytes);
    }
  }

  private static void few(
      @Nullable Object from, long source, @Nullable Object to, long target, int bytes) {
    if (bytes >= 4) {
      int head = UNSAFE.getIntUnaligned(from, source);
      int tail = UNSAFE.getIntUnaligned(from, source + bytes - 4);
      UNSAFE.putIntUnaligned(to, target, head);
      UNSAFE.putIntUnaligned(to, target + bytes - 4, tail);
    } else {
      for (int i = 0; i < bytes; i++) {
        UNSAFE.putByte(to, target + i, UNSAFE.getByte(from, source + i));
      }
    }
  }

  private static void words(
      @Nullable Object from, long source, @Nullable Object to, long target, int bytes) {
    int last = bytes - 8;
    for (int i = 0; i < last; i += 8) {
      UNSAFE.putLongUnaligned(to, target + i, UNSAFE.getLongUnaligned(from, source + i));
    }
    UNSAFE.putLongUnaligned(to, target + last, UNSAFE.getLongUnaligned(from, source + last));
  }

  private static void many(
      @Nullable Object from, long source, @Nullable Object to, long target, long bytes) {
    if (to == null
        && bytes >= LibraryCopy.MIN_BYTES
        && bytes <= PIECE_BYTES
        && LibraryCopy.copy(from, source, target, bytes)) {
      return;
    }
    for (; bytes > PIECE_BYTES; bytes -= PIECE_BYTES) {
      UNSAFE.copyMemory(from, source, to, target, PIECE_BYTES);
      source += PIECE_BYTES;
      target += PIECE_BYTES;
    }
    UNSAFE.copyMemory(from, source, to, target, bytes);
  }
}
