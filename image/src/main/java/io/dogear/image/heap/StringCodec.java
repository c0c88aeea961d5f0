package io.dogear.image.heap;

import static io.dogear.base.jdk.Memory.BYTES;

import io.dogear.image.jdk.hotspot.JdkStrings;

/** Copies strings in the JVM's own encoding, and keeps the interned ones interned. */
final class StringCodec {
  private static final int WIDE = 1;
  private static final int INTERNED = 2;

  private StringCodec() {}

  static void write(String text, boolean interned, int hash, HeapOutput out, BlockWriter blocks) {
    byte[] value = JdkStrings.bytes(text);
    out.unsigned(
        (long) value.length << 2
            | (interned ? INTERNED : 0)
            | (JdkStrings.isUtf16(text) ? WIDE : 0));
    blocks.writeLater(out, value, BYTES, value.length, hash);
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
    String text = JdkStrings.of(value, (header & WIDE) != 0);
    return (header & INTERNED) != 0 ? text.intern() : text;
  }
}
