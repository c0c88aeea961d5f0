package io.dogear.recovery.input;

import java.io.IOException;
import java.nio.ByteBuffer;

/** The supervisor's standard input, which can be read from any position, again and again. */
interface InputSource {
  int CHUNK_BYTES = 64 << 10;

  /**
   * Reads without waiting.
   *
   * @param fetch whether to go beyond what has been read before
   * @return the number of bytes, which is 0 if none has come yet, or -1 at the end
   */
  int read(ByteBuffer target, long position, boolean fetch) throws IOException;

  /** Whether any input has come. */
  boolean hasBegun() throws IOException;

  /** Waits a short while, or until {@link #read} can fetch more. */
  default void await() {}

  /** Takes the bytes before this position away from whoever else reads the input. */
  default void consume(long position) throws IOException {}

  /** A file in which another process of this host can read the input. */
  Content content() throws IOException;

  /** The input starts at an offset of the file. */
  record Content(String file, long offset) {}
}
