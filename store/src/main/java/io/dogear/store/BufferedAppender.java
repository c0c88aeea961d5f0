package io.dogear.store;

import io.dogear.base.jdk.Memory;
import io.dogear.base.thread.ServiceThreads;
import io.dogear.store.disk.AlignedMemory;
import io.dogear.store.disk.SequentialFile;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Appends to a file in large, aligned writes, as direct I/O needs them. A second thread writes one
 * buffer while the caller fills the other. Where the file system has no direct I/O, a third fsyncs
 * a large file while it grows, so that unwritten pages do not pile up.
 */
final class BufferedAppender implements Closeable {
  /** A buffer is aligned to its size, since the JDK demands the file system's block size. */
  static final int BUFFER_BYTES = 4 << 20;

  private static final long FSYNC_EVERY_BYTES = 16 << 20;

  private final SequentialFile file;
  private final WorkerThreads writes;
  private final WorkerThreads fsyncs;
  private final AlignedMemory[] buffers = new AlignedMemory[2];
  private int current;
  private int filled;
  private long length;
  private long syncedLength;

  BufferedAppender(SequentialFile file, ServiceThreads threads) {
    this.file = file;
    this.writes = new WorkerThreads(threads, "disk", 1);
    this.fsyncs = new WorkerThreads(threads, "fsync", 1);
  }

  long length() {
    return length;
  }

  /** Appends a copy of some memory, and returns its offset in the file. */
  long append(@Nullable Object base, long address, int bytes) throws IOException {
    for (int done = 0; done < bytes; ) {
      int piece = Math.min(bytes - done, BUFFER_BYTES - filled);
      Memory.copy(base, address + done, null, buffer().address() + filled, piece);
      done += piece;
      filled += piece;
      length += piece;
      if (filled == BUFFER_BYTES) {
        swapBuffers();
      }
    }
    return length - bytes;
  }

  private AlignedMemory buffer() {
    if (buffers[current] == null) {
      buffers[current] = new AlignedMemory(BUFFER_BYTES, BUFFER_BYTES);
    }
    return buffers[current];
  }

  private void swapBuffers() throws IOException {
    ByteBuffer full = buffer().buffer(filled);
    writes.submit(() -> file.write(full));
    current = 1 - current;
    filled = 0;
    writes.awaitAtMost(1);
    if (length - syncedLength >= FSYNC_EVERY_BYTES
        && !file.bypassesCache()
        && fsyncs.unfinished() == 0) {
      fsyncs.awaitAtMost(0);
      syncedLength = length;
      fsyncs.submit(file::fsync);
    }
  }

  /** Writes the last bytes and makes the file durable. */
  void finish() throws IOException {
    writes.awaitAtMost(0);
    file.write(buffer().buffer(filled));
    // Linux reports a failed write-back to one fsync only, so no fsync's outcome may be dropped.
    fsyncs.awaitAtMost(0);
    file.fsync();
    close();
  }

  @Override
  public void close() throws IOException {
    writes.close();
    fsyncs.close();
    for (AlignedMemory buffer : buffers) {
      if (buffer != null) {
        buffer.close();
      }
    }
    file.close();
  }
}
