package io.dogear.base.encoding;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

/** Appends fields to a growing array, for {@link Decoder} to read. */
public final class Encoder {
  private ByteBuffer buffer = ByteBuffer.allocate(256).order(LITTLE_ENDIAN);

  /** Appends the low eight bits of a value. */
  public Encoder putByte(int value) {
    room(1).put((byte) value);
    return this;
  }

  /** Appends four bytes. */
  public Encoder putInt(int value) {
    room(Integer.BYTES).putInt(value);
    return this;
  }

  /** Appends eight bytes. */
  public Encoder putLong(long value) {
    room(Long.BYTES).putLong(value);
    return this;
  }

  /** Appends a number in zigzag LEB128, which takes one byte from -64 to 63 and at most ten. */
  public Encoder putVarLong(long value) {
    long bits = value << 1 ^ value >> 63;
    for (; bits >>> 7 != 0; bits >>>= 7) {
      putByte((int) bits | 0x80);
    }
    return putByte((int) bits);
  }

  /** Appends bytes without their length. */
  public Encoder putRaw(byte[] value) {
    room(value.length).put(value);
    return this;
  }

  /** Appends a length and that many bytes. */
  public Encoder putBytes(byte[] value) {
    room(Integer.BYTES + value.length).putInt(value.length).put(value);
    return this;
  }

  /** Appends text as its UTF-8 bytes. */
  public Encoder putString(String value) {
    return putBytes(value.getBytes(UTF_8));
  }

  /** Appends the number of items, and has each appended. */
  public <T> Encoder putList(List<T> items, Consumer<T> put) {
    putInt(items.size());
    items.forEach(put);
    return this;
  }

  /** The number of bytes appended. */
  public int size() {
    return buffer.position();
  }

  /** A copy of what was appended. */
  public byte[] toBytes() {
    return Arrays.copyOf(buffer.array(), size());
  }

  private ByteBuffer room(int bytes) {
    if (buffer.remaining() < bytes) {
      int capacity = Math.max(Math.addExact(size(), bytes), 2 * buffer.capacity());
      buffer = ByteBuffer.allocate(capacity).order(LITTLE_ENDIAN).put(buffer.flip());
    }
    return buffer;
  }
}
