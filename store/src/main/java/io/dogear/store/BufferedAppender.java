package io.dogear.store;

import io.dogear.base.jdk.NativeFiles;
import io.dogear.base.thread.DogearThread;
import io.dogear.store.disk.SequentialFile;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Appends native memory to a file in few, large writes. A second thread forces a large file while
 * it grows, so that the disk works while the next blocks are checksummed.
 */
final class BufferedAppender implements Closeable {
  private static final long FORCE_EVERY_BYTES = 16 << 20;

  private final SequentialFile file;
  private long length;
  private long pendingAddress;
  private int pendingBytes;
  private long forcedLength;
  private @Nullable Thread forcing;
  private volatile @Nullable Throwable forceFailure;

  BufferedAppender(SequentialFile file) {
    this.file = file;
  }

  long length() {
    return length;
  }

  /** Returns the offset of the bytes in the file. They must stay as they are until the flush. */
  long append(long address, int bytes) throws IOException {
    if (address != pendingAddress + pendingBytes) {
      flush();
      pendingAddress = address;
    }
    pendingBytes += bytes;
    length += bytes;
    return length - bytes;
  }

  void flush() throws IOException {
    if (pendingBytes > 0) {
      file.write(NativeFiles.buffer(pendingAddress, pendingBytes));
      pendingBytes = 0;
    }
    if (length - forcedLength >= FORCE_EVERY_BYTES && (forcing == null || !forcing.isAlive())) {
      awaitForce();
      forcedLength = length;
      forcing = DogearThread.start("fsync", this::force);
    }
  }

  private void force() {
    try {
      file.fsync();
    } catch (Throwable e) {
      forceFailure = e;
    }
  }

  /** Linux reports a failed write-back to one force only, so no force's outcome may be dropped. */
  private void awaitForce() throws IOException {
    boolean interrupted = false;
    while (forcing != null && forcing.isAlive()) {
      try {
        forcing.join();
      } catch (InterruptedException e) {
        interrupted = true;
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
    Throwable failure = forceFailure;
    if (failure != null) {
      throw new IOException(failure.toString(), failure);
    }
  }

  /** Appends the last bytes and makes the file durable. */
  void finish(byte[] last) throws IOException {
    flush();
    file.write(ByteBuffer.wrap(last));
    length += last.length;
    awaitForce();
    file.fsync();
    file.close();
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
