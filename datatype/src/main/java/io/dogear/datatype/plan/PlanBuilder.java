package io.dogear.datatype.plan;

import java.util.Arrays;

/** Joins plans at displacements into the simplest plan that visits the same bytes. */
public final class PlanBuilder {
  /** Up to this many unequal runs are a struct, which a kernel moves as one item. */
  private static final int STRUCT_RUNS = 16;

  /** Cutting unequal runs into equal ones pays while it makes at most this many of each. */
  private static final int MAX_CUTS = 12;

  private final PackPlan[] parts;
  private final long[] offsets;
  private int count;
  private long start;
  private long size;

  /** A builder for at most this many parts. */
  public PlanBuilder(int capacity) {
    parts = new PackPlan[capacity];
    offsets = new long[capacity];
  }

  /**
   * Appends a part whose first byte lies at a displacement.
   *
   * @throws ArithmeticException if the size overflows
   */
  public void add(long displacement, PackPlan part) {
    if (part.size == 0) {
      return;
    }
    size = Math.addExact(size, part.size);
    if (count == 0) {
      start = displacement;
    } else if (part.isRun()
        && parts[count - 1] instanceof ContiguousPlan last
        && offsets[count - 1] + last.size == displacement - start) {
      parts[count - 1] = new ContiguousPlan(last.size + part.size);
      return;
    }
    offsets[count] = displacement - start;
    parts[count++] = part;
  }

  /** The displacement of the first byte, from which the built plan counts. */
  public long start() {
    return start;
  }

  /** The plan of all parts so far. */
  public PackPlan build() {
    if (count <= 1) {
      return count == 0 ? new ContiguousPlan(0) : parts[0];
    }
    boolean same = true;
    boolean runs = true;
    long unit = 0;
    for (int i = 0; i < count; i++) {
      same &= parts[i] == parts[0];
      runs &= parts[i].isRun();
      unit = greatestCommonDivisor(parts[i].size, unit);
    }
    long units = size / unit;
    if (same || (runs && units == count)) {
      return loop(parts[0], Arrays.copyOf(offsets, count));
    }
    if (runs
        && count > STRUCT_RUNS
        && unit <= 32
        && units <= Math.min((long) MAX_CUTS * count, 1 << 30)) {
      return loop(new ContiguousPlan(unit), cut(unit, (int) units));
    }
    return new SequencePlan(size, Arrays.copyOf(parts, count), Arrays.copyOf(offsets, count));
  }

  private long[] cut(long unit, int units) {
    long[] places = new long[units];
    int next = 0;
    for (int i = 0; i < count; i++) {
      for (long done = 0; done < parts[i].size; done += unit) {
        places[next++] = offsets[i] + done;
      }
    }
    return places;
  }

  private PackPlan loop(PackPlan body, long[] places) {
    boolean regular = true;
    boolean near = true;
    int[] narrow = new int[places.length];
    for (int i = 1; i < places.length; i++) {
      regular &= places[i] - places[i - 1] == places[1];
      narrow[i] = (int) places[i];
      near &= narrow[i] == places[i];
    }
    if (regular) {
      return body.repeated(places.length, places[1]);
    }
    if (near) {
      return new IndexedPlan(body, narrow);
    }
    var bodies = new PackPlan[places.length];
    Arrays.fill(bodies, body);
    return new SequencePlan(size, bodies, places);
  }

  private static long greatestCommonDivisor(long a, long b) {
    return b == 0 || a == b ? a : greatestCommonDivisor(b, a % b);
  }
}
