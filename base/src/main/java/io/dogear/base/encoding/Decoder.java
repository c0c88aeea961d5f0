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

  /** Reads eight bytes that may not be negative. */
  public long getSize() {
    long size = getLong();
    require(size >= 0, "a size is negative");
    return size;
  }

  /** Reads the number of items that follow, each of which takes at least this many bytes. */
  public int getCount(int bytesEach) {
    int count = getInt();
    require(count >= 0 && count <= buffer.remaining() / bytesEach, "a length runs past its end");
    return count;
  }

  /** Reads a length and that many bytes. */
  public byte[] getBytes() {
    byte[] bytes = new byte[getCount(1)];
    buffer.get(bytes);
    return bytes;
  }

  /** Reads text. */
  public String getString() {
    return new String(getBytes(), UTF_8);
  }

  /** Reads a list of items that take at least four bytes each. */
  public <T> List<T> getList(Supplier<T> get) {
    return Stream.generate(get).limit(getCount(Integer.BYTES)).toList();
  }

  /** Whether any bytes are left. */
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
