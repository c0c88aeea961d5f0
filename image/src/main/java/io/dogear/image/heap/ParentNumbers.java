package io.dogear.image.heap;

import java.util.Arrays;

/**
 * The parent of each object of a breadth-first walk, in about two bits an object.
 *
 * <p>In such a walk the parents never fall. So {@code number + parent + 1} rises with the number,
 * and the n-th bit of a set of those sums belongs to object n. The set is in pages, so growing
 * copies none of it. It is quickest to ask for the parents in order.
 */
final class ParentNumbers {
  private static final int SAMPLE_STEP = 256;
  private static final int PAGE_SHIFT = 9;
  private static final int PAGE_WORDS = 1 << PAGE_SHIFT;

  private long[][] pages = new long[1][];
  private int pageCount;

  /** The sum of every {@link #SAMPLE_STEP}th object, from which the search for a bit starts. */
  private int[] samples = new int[16];

  private int size;
  private int lastParent = ObjectTable.NO_PARENT;

  // The object that was asked for last.
  private int askedNumber = Integer.MIN_VALUE;
  private int askedSum;

  /** About how much of the heap this takes. */
  long bytes() {
    return (long) pageCount * PAGE_WORDS * Long.BYTES + (long) samples.length * Integer.BYTES;
  }

  /** Notes the parent of the next object. */
  void add(int parent) {
    if (parent < lastParent) {
      throw new IllegalStateException("the walk is not breadth first");
    }
    lastParent = parent;
    int sum = size + parent + 1;
    int word = sum >>> 6;
    while (word >>> PAGE_SHIFT >= pageCount) {
      pages = pageCount < pages.length ? pages : Arrays.copyOf(pages, 2 * pageCount);
      pages[pageCount] = new long[PAGE_WORDS];
      pageCount++;
    }
    pages[word >>> PAGE_SHIFT][word & (PAGE_WORDS - 1)] |= 1L << sum;
    if (size % SAMPLE_STEP == 0) {
      if (size / SAMPLE_STEP == samples.length) {
        samples = Arrays.copyOf(samples, 2 * samples.length);
      }
      samples[size / SAMPLE_STEP] = sum;
    }
    size++;
  }

  int get(int number) {
    askedSum =
        number == askedNumber + 1
            ? sumAfter(askedSum + 1, 0)
            : sumAfter(samples[number / SAMPLE_STEP], number % SAMPLE_STEP);
    askedNumber = number;
    return askedSum - number - 1;
  }

  /** The sum that is found by starting at a bit and skipping this many sums. */
  private int sumAfter(int start, int skipped) {
    int word = start >>> 6;
    long bits = word(word) & -1L << start;
    int left = skipped;
    while (Long.bitCount(bits) <= left) {
      left -= Long.bitCount(bits);
      bits = word(++word);
    }
    for (; left > 0; left--) {
      bits &= bits - 1;
    }
    return word * Long.SIZE + Long.numberOfTrailingZeros(bits);
  }

  private long word(int index) {
    return pages[index >>> PAGE_SHIFT][index & (PAGE_WORDS - 1)];
  }
}
