package io.dogear.messaging.file;

import io.dogear.datatype.plan.PlanVisitor;
import java.util.Arrays;

/** A list of a file's pieces for one batch of system calls, in which adjacent pieces are joined. */
final class Extents extends PlanVisitor {
  private long[] pairs = new long[16];
  private int count;

  @Override
  public void run(long offset, long bytes) {
    if (count > 0 && offset(count - 1) + length(count - 1) == offset) {
      pairs[2 * count - 1] += bytes;
      return;
    }
    if (2 * count == pairs.length) {
      pairs = Arrays.copyOf(pairs, 2 * pairs.length);
    }
    pairs[2 * count] = offset;
    pairs[2 * count + 1] = bytes;
    count++;
  }

  int count() {
    return count;
  }

  long offset(int index) {
    return pairs[2 * index];
  }

  int length(int index) {
    return (int) pairs[2 * index + 1];
  }

  /** Each piece's offset and then its length. The array may be longer than that. */
  long[] pairs() {
    return pairs;
  }
}
