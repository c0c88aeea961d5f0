package io.dogear.image.heap;

import io.dogear.base.jdk.IdentityHashes;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The objects of a walk that keep their identity hashes, as entries in the order of their numbers.
 *
 * <p>A chained hash table leads from the serial of a hash to the entry. Objects that got their
 * serials in the order of a walk, this one or an earlier one, need no link in that table. They are
 * found from their <em>anchor</em>, which is the object whose serial is the multiple of 16 below
 * theirs: the two entries differ by as much as the two serials. Such an object takes about 5 bytes
 * here, and any other about 22. The large arrays are in pages, so growing copies none.
 */
final class HashedObjects {
  private static final int PAGE_SHIFT = 9;
  private static final int PAGE = 1 << PAGE_SHIFT;
  private static final int GROUP_SHIFT = 4;
  private static final int GROUP = 1 << GROUP_SHIFT;

  // Each link has three ints: a serial, the next link in its chain plus one, and an entry.
  private static final int INTS = 3;
  private static final int SERIAL = 0;
  private static final int NEXT = 1;
  private static final int ENTRY = 2;

  private Object[][] objects = new Object[1][];

  /** The number of each page's first object. */
  private int[] firstNumbers = new int[1];

  /** The numbers of each page's objects, or null while they are consecutive. */
  private int[] @Nullable [] numbers = new int[1][];

  private int[][] links = new int[1][];
  private int[] heads = new int[PAGE];
  private int size;
  private int numberPages;
  private int linkCount;

  // The anchor that was added last.
  private int anchorSerial = -1;
  private int anchorEntry;

  int size() {
    return size;
  }

  /** About how much of the heap the table takes. */
  long bytes() {
    return (size + (long) numberPages * PAGE + (long) INTS * linkCount + heads.length)
        * Integer.BYTES;
  }

  Object object(int entry) {
    return objects[entry >>> PAGE_SHIFT][entry & (PAGE - 1)];
  }

  /** Whether there is such an entry, and it is that of the object with this number. */
  boolean isEntry(int entry, int number) {
    return entry < size && number(entry) == number;
  }

  /** The number of an object whose hash has this serial, or -1 if the object has no entry. */
  int find(Object object, int serial) {
    int distance = serial & (GROUP - 1);
    int number = find(object, serial - distance, distance);
    return number < 0 && distance > 0 ? find(object, serial, 0) : number;
  }

  /** Looks for an object at some distance behind each linked entry with this serial. */
  @SuppressWarnings("ReferenceEquality")
  private int find(Object object, int serial, int distance) {
    for (int n = heads[bucket(serial)] - 1; n >= 0; n = column(n, NEXT) - 1) {
      int entry = column(n, ENTRY) + distance;
      if (column(n, SERIAL) == serial && entry < size && object(entry) == object) {
        return number(entry);
      }
    }
    return -1;
  }

  /** Appends an object whose hash has this {@linkplain IdentityHashes#serialOf serial}. */
  void add(Object object, int serial, int number) {
    if (size % PAGE == 0) {
      addPage(number);
    }
    objects[size >>> PAGE_SHIFT][size & (PAGE - 1)] = object;
    noteNumber(number);
    int distance = serial & (GROUP - 1);
    if (distance == 0) {
      anchorSerial = serial;
      anchorEntry = size;
    }
    if (distance == 0 || serial - distance != anchorSerial || size - distance != anchorEntry) {
      addLink(serial);
    }
    size++;
  }

  private int number(int entry) {
    int[] page = numbers[entry >>> PAGE_SHIFT];
    int at = entry & (PAGE - 1);
    return page == null ? firstNumbers[entry >>> PAGE_SHIFT] + at : page[at];
  }

  private void noteNumber(int number) {
    int index = size >>> PAGE_SHIFT;
    int[] page = numbers[index];
    if (page == null && number != number(size)) {
      page = new int[PAGE];
      for (int at = 0; at < PAGE; at++) {
        page[at] = firstNumbers[index] + at;
      }
      numbers[index] = page;
      numberPages++;
    }
    if (page != null) {
      page[size & (PAGE - 1)] = number;
    }
  }

  private void addPage(int firstNumber) {
    int index = size >>> PAGE_SHIFT;
    if (index == objects.length) {
      objects = Arrays.copyOf(objects, 2 * index);
      firstNumbers = Arrays.copyOf(firstNumbers, 2 * index);
      numbers = Arrays.copyOf(numbers, 2 * index);
    }
    objects[index] = new Object[PAGE];
    firstNumbers[index] = firstNumber;
  }

  private void addLink(int serial) {
    if (linkCount % PAGE == 0) {
      growLinks();
    }
    int[] page = links[linkCount >>> PAGE_SHIFT];
    int at = INTS * (linkCount & (PAGE - 1));
    page[at + SERIAL] = serial;
    page[at + ENTRY] = size;
    chain(linkCount++);
  }

  /** Consecutive anchors get consecutive buckets, which spares the processor's cache. */
  private int bucket(int serial) {
    int lane = (serial & (GROUP - 1)) * (heads.length >>> GROUP_SHIFT);
    return ((serial >>> GROUP_SHIFT) + lane) & (heads.length - 1);
  }

  private int column(int link, int column) {
    return links[link >>> PAGE_SHIFT][INTS * (link & (PAGE - 1)) + column];
  }

  private void chain(int link) {
    int[] page = links[link >>> PAGE_SHIFT];
    int at = INTS * (link & (PAGE - 1));
    int bucket = bucket(page[at + SERIAL]);
    page[at + NEXT] = heads[bucket];
    heads[bucket] = link + 1;
  }

  private void growLinks() {
    int index = linkCount >>> PAGE_SHIFT;
    if (index == links.length) {
      links = Arrays.copyOf(links, 2 * index);
    }
    links[index] = new int[INTS * PAGE];
    if (linkCount == heads.length) {
      heads = new int[2 * linkCount];
      for (int link = 0; link < linkCount; link++) {
        chain(link);
      }
    }
  }
}
