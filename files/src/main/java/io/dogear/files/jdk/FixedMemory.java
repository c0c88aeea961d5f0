package io.dogear.files.jdk;

import static io.dogear.base.jdk.JdkInternals.UNSAFE;

import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.base.failure.RestartRefusedException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;

/**
 * The allocator behind the program's {@code Unsafe.allocateMemory} and {@code Arena.global()}.
 *
 * <p>A program keeps the addresses of such memory as plain numbers, so the memory must come back at
 * the same addresses. It therefore lies in a region that neither the kernel nor the JVM chooses for
 * anything. The allocator gives the smallest free range that fits, and keeps its books outside the
 * region. Memory that the region can't supply comes from the C heap, and declines checkpoints.
 */
public final class FixedMemory {
  /** Above the largest heap of ZGC, and below executables and libraries. This is stored. */
  private static final long START = 48L << 40;

  private static final long END = 64L << 40;
  private static final long ALIGNMENT = 16;

  /** The region is mapped in steps of this size, a multiple of any size of page. */
  private static final long STEP_BYTES = 1 << 20;

  /** Freeing this much at once returns the memory to the system. */
  private static final long DISCARD_BYTES = 32 << 20;

  public static final FixedMemory INSTANCE = new FixedMemory();

  /** A range of addresses. */
  public record Block(long address, long bytes) {
    public long end() {
      return address + bytes;
    }
  }

  /** A block that is in use, in a list by address. The order of this class is that of the gaps. */
  private static final class UsedBlock implements Comparable<UsedBlock> {
    final long address;
    long end;

    /** How many bytes are free between this block and the next; 0 for the last block. */
    long gapBytes;

    UsedBlock previous = this;
    UsedBlock next = this;

    UsedBlock(long address, long end) {
      this.address = address;
      this.end = end;
    }

    /** By size first, for the best fit. */
    @Override
    public int compareTo(UsedBlock other) {
      return gapBytes != other.gapBytes
          ? Long.compare(gapBytes, other.gapBytes)
          : Long.compare(end, other.end);
    }
  }

  /** An empty block that comes before all others. The list is a ring, so the last precedes it. */
  private final UsedBlock head = new UsedBlock(START, START);

  /** The blocks by their addresses in units of the alignment, which hash better. */
  private final Map<Long, UsedBlock> used = new HashMap<>();

  /** The blocks that a gap follows. */
  private final TreeSet<UsedBlock> beforeGaps = new TreeSet<>();

  private final Set<Long> inCHeap = new HashSet<>();
  private long mappedEnd = START;

  private FixedMemory() {}

  public static boolean contains(long address) {
    return address >= START && address < END;
  }

  /** As {@code Unsafe.allocateMemory}. */
  public synchronized long allocate(long bytes) {
    if (bytes > 0 && bytes <= END - START) {
      long size = roundUp(bytes, ALIGNMENT);
      UsedBlock wanted = new UsedBlock(0, 0);
      wanted.gapBytes = size;
      UsedBlock before = Objects.requireNonNullElse(beforeGaps.ceiling(wanted), head.previous);
      if (mapUpTo(before.end + size)) {
        insertAfter(before, before.end, size);
        return before.end;
      }
    }
    return movable(UNSAFE.allocateMemory(bytes));
  }

  /** As {@code Unsafe.reallocateMemory}. */
  public synchronized long reallocate(long address, long bytes) {
    if (address != 0 && !contains(address)) {
      long moved = UNSAFE.reallocateMemory(address, bytes);
      inCHeap.remove(address);
      return movable(moved);
    }
    if (address == 0) {
      return allocate(bytes);
    }
    UsedBlock old = blockAt(address);
    if (bytes > 0 && bytes <= END - START && resize(old, address + roundUp(bytes, ALIGNMENT))) {
      return address;
    }
    long moved = allocate(bytes);
    UNSAFE.copyMemory(address, moved, Math.min(bytes, old.end - address));
    free(address);
    return moved;
  }

  /** Changes a block's size where the block is, if there is room. */
  private boolean resize(UsedBlock block, long end) {
    if (isLast(block) ? !mapUpTo(end) : end > block.next.address) {
      return false;
    }
    discard(end, block.end);
    forgetGap(block);
    block.end = end;
    noteGap(block);
    return true;
  }

  /** As {@code Unsafe.freeMemory}, for memory from any allocator. */
  public synchronized void free(long address) {
    if (!contains(address)) {
      inCHeap.remove(address);
      UNSAFE.freeMemory(address);
      return;
    }
    UsedBlock block = blockAt(address);
    used.remove(address / ALIGNMENT);
    forgetGap(block);
    forgetGap(block.previous);
    block.previous.next = block.next;
    block.next.previous = block.previous;
    noteGap(block.previous);
    discard(address, block.end);
  }

  /** Allocates for the global arena, which never frees. */
  long allocateAligned(long bytes, long alignment, boolean zeroed) {
    long base = allocate(Math.max(1, bytes) + Math.max(0, alignment - ALIGNMENT));
    long address = roundUp(base, alignment);
    if (zeroed) {
      UNSAFE.setMemory(address, bytes, (byte) 0);
    }
    return address;
  }

  /**
   * The blocks that are in use, in the order of their addresses.
   *
   * @throws CheckpointDeclinedException if some memory lies outside the region
   */
  public synchronized List<Block> blocks() {
    if (!inCHeap.isEmpty()) {
      throw new CheckpointDeclinedException(
          "memory from Unsafe.allocateMemory can't come back at the same address, because this JVM"
              + " could not map the range that Dogear keeps for it; use a direct buffer, or declare the program's state");
    }
    List<Block> blocks = new ArrayList<>(used.size());
    for (UsedBlock each = head; !isLast(each); each = each.next) {
      blocks.add(new Block(each.next.address, each.next.end - each.next.address));
    }
    return blocks;
  }

  /** Allocates what {@link #blocks} listed in another JVM. */
  public synchronized void restore(List<Block> blocks) {
    for (Block block : blocks) {
      if (block.address < head.previous.end || block.bytes <= 0 || !mapUpTo(block.end())) {
        throw new RestartRefusedException(
            ("the program's %d bytes of raw memory at 0x%x can't be mapped there again; resume on a"
                    + " host with as much memory as before, and without a limit on virtual memory")
                .formatted(block.bytes, block.address));
      }
      insertAfter(head.previous, block.address, block.bytes);
    }
  }

  private UsedBlock blockAt(long address) {
    UsedBlock block = used.get(address / ALIGNMENT);
    if (block == null || block.address != address) {
      throw new IllegalArgumentException(
          "no memory is allocated at 0x" + Long.toHexString(address));
    }
    return block;
  }

  private void insertAfter(UsedBlock before, long address, long bytes) {
    UsedBlock block = new UsedBlock(address, address + bytes);
    used.put(address / ALIGNMENT, block);
    forgetGap(before);
    block.previous = before;
    block.next = before.next;
    before.next.previous = block;
    before.next = block;
    noteGap(before);
    noteGap(block);
  }

  private boolean isLast(UsedBlock block) {
    return block.next.equals(head);
  }

  /** Must come before a change to the block's end or to its next block. */
  private void forgetGap(UsedBlock block) {
    if (block.gapBytes > 0) {
      beforeGaps.remove(block);
      block.gapBytes = 0;
    }
  }

  private void noteGap(UsedBlock block) {
    block.gapBytes = isLast(block) ? 0 : block.next.address - block.end;
    if (block.gapBytes > 0) {
      beforeGaps.add(block);
    }
  }

  private boolean mapUpTo(long end) {
    long wanted = roundUp(end, STEP_BYTES);
    if (wanted > mappedEnd && wanted <= END && CLibrary.mapAt(mappedEnd, wanted - mappedEnd)) {
      mappedEnd = wanted;
    }
    return end <= mappedEnd;
  }

  private static void discard(long from, long to) {
    if (to - from >= DISCARD_BYTES) {
      long start = roundUp(from, STEP_BYTES);
      CLibrary.discard(start, (to - start) & -STEP_BYTES);
    }
  }

  private long movable(long address) {
    if (address != 0) {
      inCHeap.add(address);
    }
    return address;
  }

  private static long roundUp(long value, long powerOfTwo) {
    return (value + powerOfTwo - 1) & -powerOfTwo;
  }
}
