package io.dogear.store.disk;

import io.dogear.base.jdk.Memory;
import io.dogear.base.jdk.NativeFiles;
import java.nio.ByteBuffer;

/** Native memory whose address suits direct I/O. One thread uses it at a time. */
public final class AlignedMemory implements AutoCloseable {
  /** Direct I/O needs addresses, offsets and lengths that are multiples of this. */
  public static final int PAGE_BYTES = 4096;

  private final long address;
  private long allocation;

  /** Allocates memory, which is not zeroed, at a multiple of a power of two. */
  public AlignedMemory(int bytes, int alignment) {
    allocation = Memory.allocate((long) bytes + alignment);
    address = (allocation + alignment - 1) & -alignment;
  }

  /** The least whole number of pages that holds this many bytes, in bytes. */
  public static int wholePages(int bytes) {
    return (bytes + PAGE_BYTES - 1) & -PAGE_BYTES;
  }

  public long address() {
    return address;
  }

  /** The first bytes as a buffer, which is valid until the memory is closed. */
  public ByteBuffer buffer(int bytes) {
    return NativeFiles.buffer(address, bytes);
  }

  @Override
  public void close() {
    Memory.free(allocation);
    allocation = 0;
  }
}
