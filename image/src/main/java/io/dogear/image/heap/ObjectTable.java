package io.dogear.image.heap;

import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.base.jdk.IdentityHashes;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Numbers objects in the order in which they are reached. It is also the queue of the traversal.
 *
 * <p>It is a chained hash table on the serials of identity hashes, of about 24 bytes an object. All
 * of it but the chains' heads is in chunks, so that growing copies nothing.
 */
final class ObjectTable {
  static final int NO_PARENT = -1;

  private static final int CHUNK_SHIFT = 14;
  private static final int CHUNK = 1 << CHUNK_SHIFT;
  private static final int FIRST_CHUNK = 64;
  private static final int MOST_OBJECTS = 1 << 30;

  // Each object has three ints: its serial, the next number in its chain plus one, and its parent.
  private static final int INTS = 3;
  private static final int NEXT = 1;
  private static final int PARENT = 2;

  /** Starts anywhere, so that new serials seldom repeat those of restored objects. */
  private static final AtomicInteger UNUSED_SERIAL = new AtomicInteger((int) System.nanoTime());

  private Object[][] objects = {new Object[FIRST_CHUNK]};
  private int[][] entries = {new int[INTS * FIRST_CHUNK]};
  private int[] heads = new int[FIRST_CHUNK];
  private int capacity = FIRST_CHUNK;
  private int size;
  private int unusedSerial = UNUSED_SERIAL.get();

  int size() {
    return size;
  }

  Object get(int number) {
    return objects[number >>> CHUNK_SHIFT][number & (CHUNK - 1)];
  }

  int serial(int number) {
    return entry(number, 0);
  }

  /** The object through which this one was first reached. */
  int parent(int number) {
    return entry(number, PARENT);
  }

  /** An object's number. One that is new to the table gets the number {@link #size()}. */
  @SuppressWarnings("ReferenceEquality")
  int number(Object object, int parent) {
    int offered = IdentityHashes.hashOf(unusedSerial);
    int hash = IdentityHashes.offer(object, offered);
    if (hash == offered || offered == 0) {
      unusedSerial++;
    }
    int serial = IdentityHashes.serialOf(hash);
    for (int n = heads[serial & (heads.length - 1)] - 1; n >= 0; n = entry(n, NEXT) - 1) {
      if (serial(n) == serial && get(n) == object) {
        return n;
      }
    }
    if (size == capacity) {
      grow();
    }
    int[] chunk = entries[size >>> CHUNK_SHIFT];
    int at = size & (CHUNK - 1);
    objects[size >>> CHUNK_SHIFT][at] = object;
    chunk[INTS * at] = serial;
    chunk[INTS * at + PARENT] = parent;
    link(size);
    return size++;
  }

  /** Leaves the serials that were not given out to the next table. */
  void finish() {
    UNUSED_SERIAL.set(unusedSerial);
  }

  private int entry(int number, int column) {
    return entries[number >>> CHUNK_SHIFT][INTS * (number & (CHUNK - 1)) + column];
  }

  private void link(int number) {
    int[] chunk = entries[number >>> CHUNK_SHIFT];
    int at = INTS * (number & (CHUNK - 1));
    int bucket = chunk[at] & (heads.length - 1);
    chunk[at + NEXT] = heads[bucket];
    heads[bucket] = number + 1;
  }

  private void grow() {
    if (capacity == MOST_OBJECTS) {
      throw new CheckpointDeclinedException(
          "over " + MOST_OBJECTS + " objects; keep data in primitive arrays");
    }
    if (capacity < CHUNK) {
      capacity *= 4;
      objects[0] = Arrays.copyOf(objects[0], capacity);
      entries[0] = Arrays.copyOf(entries[0], INTS * capacity);
    } else {
      int chunk = capacity >>> CHUNK_SHIFT;
      if (chunk == objects.length) {
        objects = Arrays.copyOf(objects, 2 * chunk);
        entries = Arrays.copyOf(entries, 2 * chunk);
      }
      objects[chunk] = new Object[CHUNK];
      entries[chunk] = new int[INTS * CHUNK];
      capacity += CHUNK;
    }
    if (capacity > heads.length) {
      heads = new int[Math.max(capacity < CHUNK ? capacity : CHUNK, 2 * heads.length)];
      for (int number = 0; number < size; number++) {
        link(number);
      }
    }
  }
}
