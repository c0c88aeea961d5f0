package io.dogear.image.heap;

import java.util.Arrays;
import java.util.BitSet;

/**
 * The parent of each object of a breadth-first walk, in a few bits an object.
 *
 * <p>In such a walk the parents never fall. So {@code number + parent + 1} rises with the number,
 * and the n-th bit of a set of those sums belongs to object n.
 */
final class ParentNumbers {
  private static final int SAMPLE_STEP = 16;

  private final BitSet sums = new BitSet();

  /** The sum of every {@link #SAMPLE_STEP}th object, from which the search for a bit starts. */
  private int[] samples = new int[16];

  private int size;
  private int lastParent = ObjectTable.NO_PARENT;

  /** Notes the parent of the next object. */
  void add(int parent) {
    if (parent < lastParent) {
      throw new IllegalStateException("the walk is not breadth first");
    }
    lastParent = parent;
    int sum = size + parent + 1;
    sums.set(sum);
    if (size % SAMPLE_STEP == 0) {
      if (size / SAMPLE_STEP == samples.length) {
        samples = Arrays.copyOf(samples, 2 * samples.length);
      }
      samples[size / SAMPLE_STEP] = sum;
    }
    size++;
  }

  int get(int number) {
    int sum = samples[number / SAMPLE_STEP];
    for (int left = number % SAMPLE_STEP; left > 0; left--) {
      sum = sums.nextSetBit(sum + 1);
    }
    return sum - number - 1;
  }
}
