package io.dogear.base.encoding;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.dogear.base.failure.DamagedDataException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Reads what an {@link Encoder} wrote. Whatever does not fit the bytes is {@link
 * DamagedDataException}.
 */
public final class Decoder {
  private final ByteBuffer buffer;
  private final String what;

  /** Reads these bytes, which errors call {@code what}. */
  public Decoder(byte[] bytes, String what) {
    this.buffer = ByteBuffer.wrap(bytes).order(LITTLE_ENDIAN);
    this.what = what;
  }

  /** Reads one byte, as a number from 0 to 255. */
  public int getByte() {
    require(buffer.hasRemaining(), "it ends too soon");
    return Byte.toUnsignedInt(buffer.get());
  }

  /** Reads four bytes. */
  public int getInt() {
    require(buffer.remaining() >= Integer.BYTES, "it ends too soon");
    return buffer.getInt();
  }

  /** Reads eight bytes. */
  public long getLong() {
    require(buffer.remaining() >= Long.BYTES, "it ends too soon");
    return buffer.getLong();
  }

  /** Reads what {@link Encoder#putVarLong} wrote. */
  public long getVarLong() {
    long bits = 0;
    for (int shift = 0; shift < Long.SIZE; shift += 7) {
      int next = getByte();
      bits |= (next & 0x7FL) << shift;
      if (next < 0x80) {
        return bits >>> 1 ^ -(bits & 1);
      }
    }
    throw damaged("a number has more than ten bytes");
  }

  /** Reads eight bytes that may not be negative. */
  public long getSize() {
    long size = getLong();
    require(size >= 0, "a size is negative");
    return size;
  }

  /** Reads the number of items that follow, each of which takes at least this many bytes. */
  public int getCount(int bytesEach) {
    return checkCount(getInt(), bytesEach);
  }

  /** Returns a count, if that many items of at least this size fit the bytes that are left. */
  public int checkCount(long count, int bytesEach) {
    if (count < 0 || count > buffer.remaining() / bytesEach) {
      throw damaged("a length of " + count + " runs past its end");
    }
    return (int) count;
  }

  public byte[] getRest() {
    byte[] bytes = new byte[buffer.remaining()];
    buffer.get(bytes);
    return bytes;
  }

  /** Reads a length and that many bytes. */
  public byte[] getBytes() {
    byte[] bytes = new byte[getCount(1)];
    buffer.get(bytes);
    return bytes;
  }

  public String getString() {
    return new String(getBytes(), UTF_8);
  }

  /** Reads a list of items that take at least four bytes each. */
  public <T> List<T> getList(Supplier<T> get) {
    return Stream.generate(get).limit(getCount(Integer.BYTES)).toList();
  }

  public boolean hasMore() {
    return buffer.hasRemaining();
  }

  /** Checks that every byte was read. */
  public void end() {
    require(!hasMore(), "it goes on past its end");
  }

  /** Reports this fault unless the condition holds. */
  public void require(boolean condition, String fault) {
    if (!condition) {
      throw damaged(fault);
    }
  }

  /** The error for a fault in these bytes. */
  public DamagedDataException damaged(String fault) {
    return new DamagedDataException(what + " is damaged: " + fault);
  }
}
