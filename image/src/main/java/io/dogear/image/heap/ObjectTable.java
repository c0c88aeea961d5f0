package io.dogear.image.heap;

import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.base.jdk.IdentityHashes;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Numbers objects in the order in which they are reached. It is also the queue of the traversal.
 *
 * <p>A chained hash table leads from the serial of an identity hash to the number. Most objects got
 * their serials in the order of a traversal, this one or an earlier one, and need no entry. They
 * are found from their <em>anchor</em>, which is the object whose serial is the multiple of 16
 * below theirs: the two numbers differ by as much as the two serials. Such an object takes about 6
 * bytes here, and any other about 22. The large arrays are in chunks, so growing copies nothing.
 */
final class ObjectTable {
  static final int NO_PARENT = -1;

  private static final int CHUNK_SHIFT = 14;
  private static final int CHUNK = 1 << CHUNK_SHIFT;
  private static final int FIRST_CHUNK = 64;
  private static final int MOST_OBJECTS = 1 << 30;
  private static final int GROUP_SHIFT = 4;
  private static final int GROUP = 1 << GROUP_SHIFT;

  // Each entry has three ints: a serial, the next entry in its chain plus one, and a number.
  private static final int INTS = 3;
  private static final int SERIAL = 0;
  private static final int NEXT = 1;
  private static final int NUMBER = 2;

  /** Starts anywhere, so that new serials seldom repeat those of restored objects. */
  private static final AtomicInteger UNUSED_SERIAL = new AtomicInteger((int) System.nanoTime());

  private final ParentNumbers parents = new ParentNumbers();
  private Object[][] objects = {new Object[FIRST_CHUNK]};
  private int[][] entries = {new int[INTS * FIRST_CHUNK]};
  private int[] heads = new int[FIRST_CHUNK];
  private int capacity = FIRST_CHUNK;
  private int size;
  private int entryCapacity = FIRST_CHUNK;
  private int entryCount;
  private int unusedSerial = UNUSED_SERIAL.get();

  // The anchor that was added last.
  private int anchorSerial = -1;
  private int anchorNumber;

  int size() {
    return size;
  }

  Object get(int number) {
    return objects[number >>> CHUNK_SHIFT][number & (CHUNK - 1)];
  }

  /** The object through which this one was first reached. */
  int parent(int number) {
    return parents.get(number);
  }

  /**
   * An object's number. One that is new to the table gets the number {@link #size()}, and has an
   * identity hash from then on.
   *
   * @param parent no lower than in any earlier call
   */
  int number(Object object, int parent) {
    int offered = IdentityHashes.hashOf(unusedSerial);
    if (IdentityHashes.giveIfNone(object, offered)) {
      unusedSerial++;
      return add(object, IdentityHashes.serialOf(offered), parent);
    } else if (offered == 0) {
      unusedSerial++;
    }
    int serial = IdentityHashes.serialOf(System.identityHashCode(object));
    int distance = serial & (GROUP - 1);
    int known = find(object, serial - distance, distance);
    if (known < 0 && distance > 0) {
      known = find(object, serial, 0);
    }
    return known >= 0 ? known : add(object, serial, parent);
  }

  /** Leaves the serials that were not given out to the next table. */
  void finish() {
    UNUSED_SERIAL.set(unusedSerial);
  }

  /** Looks for an object at some distance behind each entry with this serial. Else returns -1. */
  @SuppressWarnings("ReferenceEquality")
  private int find(Object object, int serial, int distance) {
    for (int n = heads[bucket(serial)] - 1; n >= 0; n = entry(n, NEXT) - 1) {
      int number = entry(n, NUMBER) + distance;
      if (entry(n, SERIAL) == serial && number < size && get(number) == object) {
        return number;
      }
    }
    return -1;
  }

  private int add(Object object, int serial, int parent) {
    if (size == capacity) {
      growObjects();
    }
    objects[size >>> CHUNK_SHIFT][size & (CHUNK - 1)] = object;
    parents.add(parent);
    int distance = serial & (GROUP - 1);
    if (distance == 0) {
      anchorSerial = serial;
      anchorNumber = size;
    }
    if (distance == 0 || serial - distance != anchorSerial || size - distance != anchorNumber) {
      addEntry(serial);
    }
    return size++;
  }

  private void addEntry(int serial) {
    if (entryCount == entryCapacity) {
      growEntries();
    }
    int[] chunk = entries[entryCount >>> CHUNK_SHIFT];
    int at = INTS * (entryCount & (CHUNK - 1));
    chunk[at + SERIAL] = serial;
    chunk[at + NUMBER] = size;
    link(entryCount++);
  }

  /** Consecutive anchors get consecutive buckets, which spares the processor's cache. */
  private int bucket(int serial) {
    int lane = (serial & (GROUP - 1)) * (heads.length >>> GROUP_SHIFT);
    return ((serial >>> GROUP_SHIFT) + lane) & (heads.length - 1);
  }

  private int entry(int entry, int column) {
    return entries[entry >>> CHUNK_SHIFT][INTS * (entry & (CHUNK - 1)) + column];
  }

  private void link(int entry) {
    int[] chunk = entries[entry >>> CHUNK_SHIFT];
    int at = INTS * (entry & (CHUNK - 1));
    int bucket = bucket(chunk[at + SERIAL]);
    chunk[at + NEXT] = heads[bucket];
    heads[bucket] = entry + 1;
  }

  private void growObjects() {
    if (capacity == MOST_OBJECTS) {
      throw new CheckpointDeclinedException(
          "over " + MOST_OBJECTS + " objects; keep data in primitive arrays");
    }
    if (capacity < CHUNK) {
      objects[0] = Arrays.copyOf(objects[0], 4 * capacity);
    } else {
      objects = withChunk(objects, capacity >>> CHUNK_SHIFT, new Object[CHUNK]);
    }
    capacity = grown(capacity);
  }

  private void growEntries() {
    if (entryCapacity < CHUNK) {
      entries[0] = Arrays.copyOf(entries[0], 4 * INTS * entryCapacity);
    } else {
      entries = withChunk(entries, entryCapacity >>> CHUNK_SHIFT, new int[INTS * CHUNK]);
    }
    entryCapacity = grown(entryCapacity);
    if (entryCapacity > heads.length) {
      heads = new int[Math.max(Math.min(entryCapacity, CHUNK), 2 * heads.length)];
      for (int entry = 0; entry < entryCount; entry++) {
        link(entry);
      }
    }
  }

  private static int grown(int capacity) {
    return capacity < CHUNK ? 4 * capacity : capacity + CHUNK;
  }

  private static <T> T[] withChunk(T[] chunks, int index, T chunk) {
    T[] all = index < chunks.length ? chunks : Arrays.copyOf(chunks, 2 * index);
    all[index] = chunk;
    return all;
  }
}
