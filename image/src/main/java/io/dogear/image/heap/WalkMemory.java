package io.dogear.image.heap;

import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.lang.management.MemoryUsage;
import java.lang.ref.WeakReference;
import java.util.function.LongSupplier;

/**
 * Declines a checkpoint before its walk can exhaust the memory of the host or of a control group.
 * The JVM knows nothing of that memory, so the kernel would kill the rank.
 *
 * <p>The walk can need memory in two sudden steps. A young garbage collection copies what the table
 * has allocated since the collection before. And a full collection, which comes only when the heap
 * is nearly full, fills a bitmap, and sets aside the header of each object that has an identity
 * hash.
 */
final class WalkMemory {
  private static final int LOOK_OBJECTS = 1 << 20;
  private static final long LOOK_BYTES = 8 << 20;
  private static final int HEADER_COPY_BYTES = 16;
  private static final int HEAP_BYTES_PER_BITMAP_BYTE = 64;

  /** The JVM's heap. */
  interface Heap {
    long maxBytes();

    /** How much can be allocated before a full collection may come. It can be negative. */
    long roomBytes();

    void collect();
  }

  private final LongSupplier freeBytes;
  private final Heap heap;
  private int nextObjects = LOOK_OBJECTS;
  private long nextBytes = LOOK_BYTES;
  private long lookedBytes;
  private long copiedBytes;
  private boolean collected;

  /** Any garbage collection clears this reference. */
  private WeakReference<Object> sentinel = new WeakReference<>(new Object());

  WalkMemory(LongSupplier freeBytes) {
    this(freeBytes, new JvmHeap());
  }

  WalkMemory(LongSupplier freeBytes, Heap heap) {
    this.freeBytes = freeBytes;
    this.heap = heap;
  }

  /** How much the walk may use merely to save time. */
  long spareBytes() {
    Runtime jvm = Runtime.getRuntime();
    long unusedHeap = jvm.maxMemory() - jvm.totalMemory() + jvm.freeMemory();
    return Math.min(unusedHeap, freeBytes.getAsLong()) / 16;
  }

  /** Looks at the free memory if the table has grown much since the last look. */
  void check(int objects, int temporaryHashes, long tableBytes) {
    if (objects >= nextObjects || tableBytes >= nextBytes) {
      look(objects, temporaryHashes, tableBytes);
      nextObjects = objects + LOOK_OBJECTS;
      nextBytes = tableBytes + LOOK_BYTES;
    }
  }

  private void look(int objects, int temporaryHashes, long tableBytes) {
    if (sentinel.refersTo(null)) {
      sentinel = new WeakReference<>(new Object());
      copiedBytes = lookedBytes;
    }
    lookedBytes = tableBytes;
    long free = freeBytes.getAsLong();
    long needed = tableBytes - copiedBytes + LOOK_BYTES;
    long headers = (long) HEADER_COPY_BYTES * (objects + LOOK_OBJECTS);
    long collection = headers + heap.maxBytes() / HEAP_BYTES_PER_BITMAP_BYTE;
    // Garbage may be all that fills the heap, and soon there will be too many hashes to collect it.
    // If the program has hashed most objects itself, there are too many already.
    if (!collected
        && free >= collection
        && free < collection + 2 * headers
        && temporaryHashes > objects / 2) {
      collected = true;
      if (heap.roomBytes() < heap.maxBytes() / 16) {
        heap.collect();
        free = freeBytes.getAsLong();
      }
    }
    if (free < collection && heap.roomBytes() < LOOK_BYTES) {
      throw shortOf(
          collection,
          free,
          objects,
          "its heap is nearly full, so give the job more memory and a larger heap with -J-Xmx");
    } else if (free < needed) {
      throw shortOf(needed, free, objects, "give the job more memory");
    }
  }

  private static WalkAbandonedException shortOf(long bytes, long free, int objects, String advice) {
    return new WalkAbandonedException(
        "its host or control group has "
            + (free >> 20)
            + " MiB of memory free for it, and saving its "
            + objects
            + " or more objects may need "
            + Math.ceilDiv(bytes, 1 << 20)
            + " MiB; "
            + advice
            + ", or keep data in primitive arrays");
  }

  private static final class JvmHeap implements Heap {
    @Override
    public long maxBytes() {
      return Runtime.getRuntime().maxMemory();
    }

    /** No full collection is needed while the old generation could take all that is in use. */
    @Override
    public long roomBytes() {
      long oldGeneration = 0;
      for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) {
        MemoryUsage usage = pool.getUsage();
        if (pool.getType() == MemoryType.HEAP && usage != null) {
          oldGeneration = Math.max(oldGeneration, usage.getMax());
        }
      }
      Runtime jvm = Runtime.getRuntime();
      // A collector whose old generation may take the whole heap needs some of it in reserve.
      long limit = Math.min(oldGeneration, jvm.maxMemory() / 16 * 15);
      return limit - (jvm.totalMemory() - jvm.freeMemory());
    }

    @Override
    public void collect() {
      System.gc();
    }
  }
}
