package io.dogear.image.heap;

import static io.dogear.base.jdk.Memory.BYTES;
import static io.dogear.base.jdk.Memory.UNSAFE;

import io.dogear.base.jdk.JdkInternals;

/** Copies strings in the JVM's own encoding, and keeps the interned ones interned. */
final class StringCodec {
  private static final long VALUE = UNSAFE.objectFieldOffset(String.class, "value");
  private static final long CODER = UNSAFE.objectFieldOffset(String.class, "coder");
  private static final int WIDE = 1;
  private static final int INTERNED = 2;

  private StringCodec() {}

  /** Whether this JVM keeps Latin-1 text in a byte a character. */
  static boolean areCompact() {
    return UNSAFE.getByte("a", CODER) == 0;
  }

  static void write(String text, boolean interned, int hash, HeapOutput out, BlockWriter blocks) {
    byte[] value = (byte[]) UNSAFE.getReference(text, VALUE);
    out.unsigned(
        (long) value.length << 2 | (interned ? INTERNED : 0) | UNSAFE.getByte(text, CODER));
    blocks.write(out, value, BYTES, value.length, hash);
  }

  static String read(HeapInput in, BlockReader blocks) {
    long header = in.unsigned();
    long bytes = header >>> 2;
    if (bytes > Integer.MAX_VALUE || (header & WIDE & bytes) != 0) {
      throw HeapInput.damaged("a string has " + bytes + " bytes");
    }
    blocks.claim(bytes);
    byte[] value = new byte[(int) bytes];
    blocks.read(in, value, BYTES, bytes);
    String text = (String) JdkInternals.allocate(String.class);
    UNSAFE.putReference(text, VALUE, value);
    UNSAFE.putByte(text, CODER, (byte) (header & WIDE));
    UNSAFE.storeStoreFence();
    return (header & INTERNED) != 0 ? text.intern() : text;
  }
}
