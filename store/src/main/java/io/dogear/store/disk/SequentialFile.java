package io.dogear.store.disk;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;

/** A file that is written front to back. An interrupt does not close the file. */
public interface SequentialFile extends Closeable {
  /** How the file is opened. A file that is created is private to this user. */
  enum Mode {
    /** Creates the file, and fails if the name is taken. */
    CREATE,
    /** Writes at the file's end, and creates the file if it is absent. */
    APPEND,
    /** Writes over the start of the file, and fails if the file is absent. */
    OVERWRITE
  }

  /** Writes all of a buffer's remaining bytes. */
  void write(ByteBuffer bytes) throws IOException;

  long length() throws IOException;

  /** Shortens the file, if it is longer than this. */
  void truncate(long length) throws IOException;

  /** Whether large writes have so far gone straight to the disk. Any thread may ask. */
  default boolean bypassesCache() {
    return false;
  }

  /** Makes the bytes durable. May be called while another thread writes. */
  void fsync() throws IOException;
}
