package io.dogear.image.heap;

import java.util.Arrays;

/**
 * The objects of a walk that keep their identity hashes, as entries in the order of their numbers.
 * A chained hash table leads from the serial of a hash to the entry. Consecutive serials get
 * consecutive buckets, which spares the processor's cache. The entries are in pages, so growing
 * copies none.
 */
final class HashedObjects {
  private static final int PAGE_SHIFT = 9;
  private static final int PAGE = 1 << PAGE_SHIFT;

  // Each entry has three ints: a serial, the next entry in its chain plus one, and a number.
  private static final int INTS = 3;
  private static final int SERIAL = 0;
  private static final int NEXT = 1;
  private static final int NUMBER = 2;

  private Object[][] objects = new Object[1][];
  private int[][] entries = new int[1][];
  private int[] heads = new int[PAGE];
  private int size;

  int size() {
    return size;
  }

  /** About how much of the heap the table takes. */
  long bytes() {
    return ((INTS + 1L) * size + heads.length) * Integer.BYTES;
  }

  Object object(int entry) {
    return objects[entry >>> PAGE_SHIFT][entry & (PAGE - 1)];
  }

  /** Whether there is such an entry, and it is that of the object with this number. */
  boolean isEntry(int entry, int number) {
    return entry < size && column(entry, NUMBER) == number;
  }

  /** The number of an object whose hash has this serial, or -1 if the object has no entry. */
  @SuppressWarnings("ReferenceEquality")
  int find(Object object, int serial) {
    for (int n = heads[serial & (heads.length - 1)] - 1; n >= 0; n = column(n, NEXT) - 1) {
      if (column(n, SERIAL) == serial && object(n) == object) {
        return column(n, NUMBER);
      }
    }
    return -1;
  }

  void add(Object object, int serial, int number) {
    if (size % PAGE == 0) {
      grow();
    }
    objects[size >>> PAGE_SHIFT][size & (PAGE - 1)] = object;
    int[] page = entries[size >>> PAGE_SHIFT];
    int at = INTS * (size & (PAGE - 1));
    page[at + SERIAL] = serial;
    page[at + NUMBER] = number;
    link(size++);
  }

  private int column(int entry, int column) {
    return entries[entry >>> PAGE_SHIFT][INTS * (entry & (PAGE - 1)) + column];
  }

  private void link(int entry) {
    int[] page = entries[entry >>> PAGE_SHIFT];
    int at = INTS * (entry & (PAGE - 1));
    int bucket = page[at + SERIAL] & (heads.length - 1);
    page[at + NEXT] = heads[bucket];
    heads[bucket] = entry + 1;
  }

  private void grow() {
    int page = size >>> PAGE_SHIFT;
    if (page == entries.length) {
      objects = Arrays.copyOf(objects, 2 * page);
      entries = Arrays.copyOf(entries, 2 * page);
    }
    objects[page] = new Object[PAGE];
    entries[page] = new int[INTS * PAGE];
    if (size == heads.length) {
      heads = new int[2 * size];
      for (int entry = 0; entry < size; entry++) {
        link(entry);
      }
    }
  }
}
