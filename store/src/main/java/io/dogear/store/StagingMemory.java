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
  private int lent;
  private int givenBack;
  private long expectedBytes;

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
    return (long) (taken - givenBack) * CHUNK_BYTES;
  }

  /** How much the kernel counts as used. Lent memory still counts as free once it is rewritten. */
  synchronized long newBytes() {
    return (long) Math.max(0, touched - lent - givenBack) * CHUNK_BYTES;
  }

  /**
   * Whether the next chunk has been touched, or is among the few whose page faults are bearable.
   */
  synchronized boolean isNextChunkCheap() {
    return taken < touched || (long) taken * CHUNK_BYTES < SMALL_BYTES;
  }

  /** Returns a chunk's pages to the kernel at once. The chunk is not handed out again. */
  synchronized void giveBack(long chunk) {
    PageAdvice.drop(chunk, CHUNK_BYTES);
    givenBack++;
  }

  /** Notes how much a draft has copied aside, as a guess for the next draft. */
  synchronized void expect(long bytes) {
    expectedBytes = bytes;
  }

  synchronized long expectedBytes() {
    return expectedBytes;
  }

  /** Ends a use. After the last use, the memory is freed or lent to the kernel. */
  synchronized void leave() {
    if (--users > 0) {
      return;
    }
    taken = 0;
    boolean kept = givenBack == 0 && allocations.size() * SLAB_BYTES > SMALL_BYTES;
    for (int slab = 0; kept && slab < allocations.size(); slab++) {
      kept = PageAdvice.lend(address(slab * CHUNKS_PER_SLAB), SLAB_BYTES);
    }
    if (!kept) {
      allocations.forEach(Memory::free);
      allocations.clear();
      touched = 0;
    }
    givenBack = 0;
    lent = touched;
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
