package io.dogear.ckpt.log;

import io.dogear.base.jdk.Memory;
import java.util.LinkedList;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * A queue of batches outside the Java heap. The program runs on while its log waits to be written,
 * and must find its whole heap. Not thread-safe.
 */
final class NativeBatches {
  private record Batch(long address, int bytes) {}

  @SuppressWarnings("JdkObsolete") // An ArrayDeque that fails to grow forgets what it held.
  private final Queue<Batch> batches = new LinkedList<>();

  private long bytes;

  long bytes() {
    return bytes;
  }

  void add(byte[] batch) {
    long address = Memory.allocate(batch.length);
    try {
      batches.add(new Batch(address, batch.length));
    } catch (OutOfMemoryError e) {
      Memory.free(address);
      throw e;
    }
    Memory.copy(batch, Memory.BYTES, null, address, batch.length);
    bytes += batch.length;
  }

  /** Takes the oldest batch, if there is any. */
  byte @Nullable [] poll() {
    Batch oldest = batches.peek();
    if (oldest == null) {
      return null;
    }
    byte[] batch = new byte[oldest.bytes];
    Memory.copy(null, oldest.address, batch, Memory.BYTES, batch.length);
    dropOldest();
    return batch;
  }

  void clear() {
    while (!batches.isEmpty()) {
      dropOldest();
    }
  }

  private void dropOldest() {
    Batch oldest = batches.remove();
    bytes -= oldest.bytes;
    Memory.free(oldest.address);
  }
}
