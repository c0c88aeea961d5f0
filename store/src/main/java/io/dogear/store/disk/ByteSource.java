package io.dogear.store.disk;

import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.util.Arrays;
import java.util.zip.CRC32C;

/** Bytes that can be read at any offset. */
public interface ByteSource extends Closeable {
  /** How many bytes are read at a time. */
  int BLOCK_BYTES = 1 << 18;

  interface BlockSink {
    void accept(long at, byte[] block, int length) throws IOException;
  }

  /** Fills part of an array, or throws {@link EOFException} if the source ends first. */
  void read(long at, byte[] target, int offset, int length) throws IOException;

  /** Reads a range that fits an array. */
  default byte[] read(long from, long to) throws IOException {
    byte[] bytes = new byte[Math.toIntExact(to - from)];
    read(from, bytes, 0, bytes.length);
    return bytes;
  }

  /** Hands a range to the sink, a block at a time. */
  default void forEachBlock(long from, long to, BlockSink sink) throws IOException {
    byte[] block = new byte[Math.clamp(to - from, 0, BLOCK_BYTES)];
    for (long at = from; at < to; at += block.length) {
      int length = (int) Math.min(block.length, to - at);
      read(at, block, 0, length);
      sink.accept(at, block, length);
    }
  }

  /** The CRC-32C of a range. */
  default long checksum(long from, long to) throws IOException {
    CRC32C crc = new CRC32C();
    forEachBlock(from, to, (_, block, length) -> crc.update(block, 0, length));
    return crc.getValue();
  }

  /** Copies a range to an offset in a file. */
  default void copy(long from, long to, FileHandle target, long targetAt) throws IOException {
    forEachBlock(
        from, to, (at, block, length) -> target.write(targetAt + at - from, block, length));
  }

  /** Whether each byte of a range equals the byte at that offset in one of two other sources. */
  default boolean matchesEither(long from, long to, ByteSource first, ByteSource second)
      throws IOException {
    for (long at = from; at < to; at += BLOCK_BYTES) {
      long end = Math.min(to, at + BLOCK_BYTES);
      byte[] own = read(at, end);
      byte[] one = first.read(at, end);
      byte[] other = Arrays.equals(own, one) ? one : second.read(at, end);
      for (int i = 0; i < own.length; i++) {
        if (own[i] != one[i] && own[i] != other[i]) {
          return false;
        }
      }
    }
    return true;
  }
}
