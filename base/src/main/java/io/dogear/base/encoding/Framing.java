package io.dogear.base.encoding;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import io.dogear.base.failure.DamagedDataException;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Puts a checksum around stored bytes. Format 1 fixed three layouts, which differ in where the size
 * comes from. All fields are little-endian, and the checksum is the CRC-32C of the body.
 */
public enum Framing {
  /**
   * {@code size, ~size, checksum, body}, for a log. The second size tells a damaged size from a
   * frame that a kill has left unfinished.
   */
  LOG(12),

  /** {@code size, checksum, body}, for a file that is overwritten in place and never shrinks. */
  IN_PLACE(8),

  /** {@code body, checksum}, for a file that is written once. The file's length gives the size. */
  WHOLE_FILE(0);

  /** How many bytes come before the body. */
  public final int headerBytes;

  Framing(int headerBytes) {
    this.headerBytes = headerBytes;
  }

  /** The CRC-32C of a buffer's remaining bytes, which this consumes. */
  public static int checksum(ByteBuffer bytes) {
    CRC32C crc = new CRC32C();
    crc.update(bytes);
    return (int) crc.getValue();
  }

  /** The CRC-32C of an array. */
  public static int checksum(byte[] bytes) {
    return checksum(ByteBuffer.wrap(bytes));
  }

  /** The frame that holds a body. */
  public byte[] wrap(byte[] body) {
    byte[] frame = new byte[overheadBytes() + body.length];
    finish(ByteBuffer.wrap(frame).order(LITTLE_ENDIAN).put(headerBytes, body), 0, body.length);
    return frame;
  }

  /**
   * Completes the frame at an index of a little-endian buffer that wraps a whole array. The caller
   * has put the body {@link #headerBytes} after that index.
   */
  @SuppressWarnings("ByteBufferBackingArray")
  public void finish(ByteBuffer buffer, int at, int bodyBytes) {
    CRC32C crc = new CRC32C();
    crc.update(buffer.array(), at + headerBytes, bodyBytes);
    if (this != WHOLE_FILE) {
      buffer.putInt(at, bodyBytes);
    }
    if (this == LOG) {
      buffer.putInt(at + Integer.BYTES, ~bodyBytes);
    }
    buffer.putInt(at + checksumOffset(bodyBytes), (int) crc.getValue());
  }

  private int checksumOffset(int bodyBytes) {
    return this == WHOLE_FILE ? bodyBytes : headerBytes - Integer.BYTES;
  }

  /**
   * Reads the frame at a buffer's position, and moves past the frame if it is intact.
   *
   * @param what the name of the bytes in an error
   * @return the body, or null if the buffer ends before the frame does
   * @throws DamagedDataException if the size or the checksum is wrong
   */
  public byte @Nullable [] unwrap(ByteBuffer in, String what) {
    int start = in.order(LITTLE_ENDIAN).position();
    int room = in.remaining() - overheadBytes();
    if (room < 0) {
      return null;
    }
    int size = this == WHOLE_FILE ? room : in.getInt(start);
    if (size < 0 || (this == LOG && in.getInt(start + Integer.BYTES) != ~size)) {
      throw new DamagedDataException(what + " is damaged: its length is wrong");
    } else if (size > room) {
      return null;
    }
    byte[] body = new byte[size];
    in.get(start + headerBytes, body);
    if (checksum(body) != in.getInt(start + checksumOffset(size))) {
      throw new DamagedDataException(what + " is damaged: its checksum is wrong");
    }
    in.position(start + overheadBytes() + size);
    return body;
  }

  private int overheadBytes() {
    return this == WHOLE_FILE ? Integer.BYTES : headerBytes;
  }
}
