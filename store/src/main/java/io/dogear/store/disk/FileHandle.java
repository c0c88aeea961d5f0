package io.dogear.store.disk;

import java.io.IOException;

/** A file that is open for reading and writing at any offset. */
public interface FileHandle extends ReadableFile {
  /** Writes the start of an array. */
  void write(long at, byte[] bytes, int length) throws IOException;

  void setLength(long length) throws IOException;

  void fsync() throws IOException;

  /** Tries for a moment to make others wait to open the file until this handle is closed. */
  default boolean excludeOthers() throws IOException {
    return true;
  }
}
