package io.dogear.files.jdk;

import static io.dogear.base.jdk.JdkInternals.UNSAFE;

import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.base.failure.RestartRefusedException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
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
  public record Block(long address, long bytes) implements Comparable<Block> {
    public long end() {
      return address + bytes;
    }

    /** By size first, for the best fit. */
    @Override
    public int compareTo(Block other) {
      return bytes != other.bytes
          ? Long.compare(bytes, other.bytes)
          : Long.compare(address, other.address);
    }
  }

  private final TreeMap<Long, Block> used = new TreeMap<>();

  /** The gaps between the used blocks. */
  private final TreeSet<Block> gaps = new TreeSet<>();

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
      Block gap = gaps.ceiling(new Block(0, size));
      long address = gap != null ? gap.address : endBelow(END);
      if (mapUpTo(address + size)) {
        if (gap != null) {
          gaps.remove(gap);
          addGap(address + size, gap.end());
        }
        used.put(address, new Block(address, size));
        return address;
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
    Block old = address == 0 ? new Block(0, 0) : blockAt(address);
    if (bytes > 0
        && bytes <= END - START
        && address != 0
        && resize(old, roundUp(bytes, ALIGNMENT))) {
      return address;
    }
    long moved = allocate(bytes);
    UNSAFE.copyMemory(address, moved, Math.min(bytes, old.bytes));
    free(address);
    return moved;
  }

  /** Changes a block's size where the block is, if there is room. */
  private boolean resize(Block old, long size) {
    Long next = used.higherKey(old.address);
    if (next == null ? !mapUpTo(old.address + size) : old.address + size > next) {
      return false;
    } else if (next != null) {
      gaps.remove(new Block(old.end(), next - old.end()));
      addGap(old.address + size, next);
    }
    used.put(old.address, new Block(old.address, size));
    discard(old.address + size, old.end());
    return true;
  }

  /** As {@code Unsafe.freeMemory}, for memory from any allocator. */
  public synchronized void free(long address) {
    if (!contains(address)) {
      inCHeap.remove(address);
      UNSAFE.freeMemory(address);
      return;
    }
    Block block = blockAt(address);
    used.remove(address);
    long from = endBelow(address);
    gaps.remove(new Block(from, address - from));
    Long next = used.higherKey(address);
    if (next != null) {
      gaps.remove(new Block(block.end(), next - block.end()));
      addGap(from, next);
    }
    discard(address, block.end());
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
    return List.copyOf(used.values());
  }

  /** Allocates what {@link #blocks} listed in another JVM. */
  public synchronized void restore(List<Block> blocks) {
    for (Block block : blocks) {
      long from = endBelow(END);
      if (block.address < from || block.bytes <= 0 || !mapUpTo(block.end())) {
        throw new RestartRefusedException(
            ("the program's %d bytes of raw memory at 0x%x can't be mapped there again; resume on a"
                    + " host with as much memory as before, and without a limit on virtual memory")
                .formatted(block.bytes, block.address));
      }
      addGap(from, block.address);
      used.put(block.address, block);
    }
  }

  private Block blockAt(long address) {
    Block block = used.get(address);
    if (block == null) {
      throw new IllegalArgumentException(
          "no memory is allocated at 0x" + Long.toHexString(address));
    }
    return block;
  }

  /** Where the last used block before an address ends. */
  private long endBelow(long address) {
    Map.Entry<Long, Block> below = used.lowerEntry(address);
    return below == null ? START : below.getValue().end();
  }

  private void addGap(long from, long to) {
    if (from < to) {
      gaps.add(new Block(from, to - from));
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
