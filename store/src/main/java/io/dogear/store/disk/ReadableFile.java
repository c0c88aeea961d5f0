package io.dogear.store.disk;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;

/** A file that is open for reading. An interrupt does not close the file. */
public interface ReadableFile extends ByteSource {
  /** Fills the rest of a buffer, unless the file ends first. */
  void read(ByteBuffer target, long at) throws IOException;

  long length() throws IOException;

  @Override
  default void read(long at, byte[] target, int offset, int length) throws IOException {
    ByteBuffer buffer = ByteBuffer.wrap(target, offset, length);
    read(buffer, at);
    if (buffer.hasRemaining()) {
      throw new EOFException("a file ends before byte " + (at + length));
    }
  }
}
