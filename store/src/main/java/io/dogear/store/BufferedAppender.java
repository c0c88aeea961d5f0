package io.dogear.store;

import io.dogear.base.jdk.NativeFiles;
import io.dogear.base.thread.ServiceThreads;
import io.dogear.store.disk.SequentialFile;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Appends native memory to a file in few, large writes. A second thread fsyncs a large file while
 * it grows, so that the disk works while the next blocks are checksummed.
 */
final class BufferedAppender implements Closeable {
  private static final long FSYNC_EVERY_BYTES = 16 << 20;

  private final SequentialFile file;
  private final ServiceThreads threads;
  private long length;
  private long pendingAddress;
  private int pendingBytes;
  private long syncedLength;
  private @Nullable Thread syncer;
  private volatile @Nullable Throwable fsyncFailure;

  BufferedAppender(SequentialFile file, ServiceThreads threads) {
    this.file = file;
    this.threads = threads;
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
    if (length - syncedLength >= FSYNC_EVERY_BYTES && (syncer == null || !syncer.isAlive())) {
      awaitFsync();
      syncedLength = length;
      syncer = threads.newThread("fsync", this::fsync);
      syncer.start();
    }
  }

  private void fsync() {
    try {
      file.fsync();
    } catch (Throwable e) {
      fsyncFailure = e;
    }
  }

  /** Linux reports a failed write-back to one fsync only, so no fsync's outcome may be dropped. */
  private void awaitFsync() throws IOException {
    boolean interrupted = false;
    while (syncer != null && syncer.isAlive()) {
      try {
        syncer.join();
      } catch (InterruptedException e) {
        interrupted = true;
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
    Throwable failure = fsyncFailure;
    if (failure != null) {
      throw new IOException(failure.toString(), failure);
    }
  }

  /** Appends the last bytes and makes the file durable. */
  void finish(byte[] last) throws IOException {
    flush();
    file.write(ByteBuffer.wrap(last));
    length += last.length;
    awaitFsync();
    file.fsync();
    file.close();
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
