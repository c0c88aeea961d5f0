package io.dogear.store;

import io.dogear.base.jdk.Memory;
import java.util.ArrayList;
import java.util.List;

/**
 * Native memory into which a rank's state is copied aside, handed out in chunks.
 *
 * <p>Between checkpoints a large area is lent to the kernel rather than freed. It then counts as
 * free, and the program can have it; but if nobody took it, the next copy runs without page faults.
 */
final class StagingMemory {
  static final int CHUNK_BYTES = 1 << 20;

  private static final int CHUNKS_PER_SLAB = 32;
  private static final long SLAB_BYTES = (long) CHUNKS_PER_SLAB * CHUNK_BYTES;
  private static final long HUGE_PAGE_BYTES = 2 << 20;

  /** Up to here, page faults cost less than loading {@link PageAdvice}. */
  static final long SMALL_BYTES = 2 * SLAB_BYTES;

  private final List<Long> allocations = new ArrayList<>();
  private int users;
  private int taken;
  private int touched;

  /** Starts a use. Chunks are valid until every use has ended. */
  synchronized void enter() {
    users++;
  }

  /** The address of another chunk, or 0 if the process can have no more memory. */
  synchronized long take() {
    if (!reach(taken, allocations.size() * SLAB_BYTES >= SMALL_BYTES)) {
      return 0;
    }
    touched = Math.max(touched, taken + 1);
    return address(taken++);
  }

  /** How much the current uses have taken. */
  synchronized long takenBytes() {
    return (long) taken * CHUNK_BYTES;
  }

  /** Ends a use. After the last use, the memory is freed or lent to the kernel. */
  synchronized void leave() {
    if (--users > 0) {
      return;
    }
    taken = 0;
    boolean lent = allocations.size() * SLAB_BYTES > SMALL_BYTES;
    for (int slab = 0; lent && slab < allocations.size(); slab++) {
      lent = PageAdvice.lend(address(slab * CHUNKS_PER_SLAB), SLAB_BYTES);
    }
    if (!lent) {
      allocations.forEach(Memory::free);
      allocations.clear();
      touched = 0;
    }
  }

  /** Faults in this much memory. A copy may start meanwhile. */
  void touch(long bytes) {
    enter();
    try {
      for (long chunk = nextUntouched(bytes); chunk != 0; chunk = nextUntouched(bytes)) {
        for (int page = 0; page < CHUNK_BYTES; page += StorageBlocks.BYTES) {
          // A write that changes nothing, since a copy may have overtaken us.
          Memory.touch(chunk + page);
        }
      }
    } finally {
      leave();
    }
  }

  private synchronized long nextUntouched(long bytes) {
    return (long) touched * CHUNK_BYTES < bytes && reach(touched, true) ? address(touched++) : 0;
  }

  private boolean reach(int chunk, boolean hugePages) {
    if (chunk == allocations.size() * CHUNKS_PER_SLAB) {
      try {
        allocations.add(Memory.allocate(SLAB_BYTES + HUGE_PAGE_BYTES));
      } catch (OutOfMemoryError e) {
        return false;
      }
      if (hugePages) {
        PageAdvice.preferHugePages(address(chunk), SLAB_BYTES);
      }
    }
    return true;
  }

  private long address(int chunk) {
    long slab = (allocations.get(chunk / CHUNKS_PER_SLAB) + HUGE_PAGE_BYTES - 1) & -HUGE_PAGE_BYTES;
    return slab + (long) (chunk % CHUNKS_PER_SLAB) * CHUNK_BYTES;
  }
}
