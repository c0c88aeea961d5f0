package io.dogear.messaging.file;

import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Native memory for the system calls of one step of a transfer. No checkpoint falls inside a step,
 * so this memory is never saved, and all of a rank's files take turns with one buffer.
 */
final class IoBuffer implements AutoCloseable {
  private static final AtomicReference<@Nullable IoBuffer> SPARE = new AtomicReference<>();

  private final ByteBuffer memory;
  private final long address;

  private IoBuffer(int bytes) {
    memory = ByteBuffer.allocateDirect(bytes);
    address = MemorySegment.ofBuffer(memory).address();
  }

  /** A buffer of at least this many bytes, with any contents. */
  static IoBuffer take(int bytes) {
    IoBuffer spare = SPARE.getAndSet(null);
    return spare != null && spare.memory.capacity() >= bytes
        ? spare
        : new IoBuffer(Integer.highestOneBit(2 * bytes - 1));
  }

  long address() {
    return address;
  }

  ByteBuffer slice(int from, int bytes) {
    return memory.slice(from, bytes);
  }

  @Override
  public void close() {
    SPARE.set(this);
  }
}
