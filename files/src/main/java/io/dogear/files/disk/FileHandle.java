package io.dogear.files.disk;

import java.io.IOException;

/** An open file. An interrupt does not close it. */
public interface FileHandle extends ByteSource {
  /** Writes the start of an array. */
  void write(long at, byte[] bytes, int length) throws IOException;

  long length() throws IOException;

  void setLength(long length) throws IOException;

  /** Calls fsync. */
  void force() throws IOException;

  /** Tries for a moment to make others wait to open the file until this handle is closed. */
  default boolean excludeOthers() throws IOException {
    return true;
  }
}
