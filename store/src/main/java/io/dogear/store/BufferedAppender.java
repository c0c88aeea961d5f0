package io.dogear.store;

import io.dogear.base.thread.DogearThread;
import io.dogear.store.Disk.OpenFile;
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

  private final OpenFile file;
  private long length;
  private long pendingAddress;
  private int pendingBytes;
  private long forcedLength;
  private @Nullable Thread forcing;
  private volatile @Nullable Throwable forceFailure;

  BufferedAppender(OpenFile file) {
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
      file.append(StorageBlocks.view(pendingAddress, pendingBytes));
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
      file.force();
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
    file.append(ByteBuffer.wrap(last));
    length += last.length;
    awaitForce();
    file.force();
    file.close();
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
