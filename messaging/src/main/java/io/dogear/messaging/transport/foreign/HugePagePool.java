package io.dogear.messaging.transport.foreign;

/**
 * Cuts the buffers of packets out of huge pages. A native MPI has a large message's pages pinned
 * before it moves them, and with small pages that can take as long as the move.
 */
final class HugePagePool {
  private static final int PAGE_BYTES = 2 << 20;

  private final MpiLibrary mpi;
  private long next;
  private long end;

  HugePagePool(MpiLibrary mpi) {
    this.mpi = mpi;
  }

  /** A buffer that is smaller than a page. It lasts as long as the process. */
  FrameBuffer allocate(int capacity) {
    long bytes = FrameBuffer.bytesFor(capacity);
    if (next + bytes > end) {
      next = mpi.allocateHugePage(PAGE_BYTES);
      end = next + PAGE_BYTES;
    }
    FrameBuffer buffer = FrameBuffer.at(next, capacity);
    next += bytes;
    return buffer;
  }
}
