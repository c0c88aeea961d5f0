package io.dogear.datatype.split;

import io.dogear.datatype.DatatypeException;
import io.dogear.datatype.DatatypeException.Problem;
import java.util.Arrays;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A row of items, cut into one consecutive share for each part. A part is usually a rank, and is
 * numbered from 0. A share may be empty.
 */
public final class Split {
  /** Where each share starts, and last the number of items. */
  private final long[] starts;

  private Split(long[] starts) {
    this.starts = starts;
  }

  /**
   * Cuts {@code items} items into shares that differ by at most one item. The first parts get the
   * larger shares.
   */
  public static Split even(long items, int parts) {
    if (items < 0 || parts < 1) {
      throw new DatatypeException(
          Problem.ARGUMENT, "cannot split " + items + " items into " + parts + " parts");
    }
    long[] starts = new long[parts + 1];
    Arrays.setAll(starts, i -> i * (items / parts) + Math.min(i, items % parts));
    return new Split(starts);
  }

  /** Shares with the given numbers of items. */
  public static Split of(long... counts) {
    long[] starts = new long[counts.length + 1];
    boolean valid = counts.length > 0;
    for (int i = 0; i < counts.length; i++) {
      starts[i + 1] = starts[i] + counts[i];
      valid &= counts[i] >= 0 && starts[i + 1] >= 0;
    }
    if (!valid) {
      throw new DatatypeException(
          Problem.ARGUMENT, "cannot split items into shares of " + Arrays.toString(counts));
    }
    return new Split(starts);
  }

  /** The number of shares. */
  public int parts() {
    return starts.length - 1;
  }

  /** The number of items in all shares. */
  public long items() {
    return starts[parts()];
  }

  /** The index of a part's first item. */
  public long start(int part) {
    return starts[Objects.checkIndex(part, parts())];
  }

  /** The number of a part's items. */
  public long count(int part) {
    long start = start(part);
    return starts[part + 1] - start;
  }

  /** The part whose share holds the item with this index. */
  public int owner(long item) {
    Objects.checkIndex(item, items());
    int low = 0;
    for (int high = parts(); high - low > 1; ) {
      int middle = (low + high) >>> 1;
      if (starts[middle] <= item) {
        low = middle;
      } else {
        high = middle;
      }
    }
    return low;
  }

  /**
   * The same shares, with each item counted as {@code perItem} smaller ones. For example, this
   * turns rows into elements.
   */
  public Split times(long perItem) {
    if (perItem < 0 || (perItem > 0 && items() > Long.MAX_VALUE / perItem)) {
      throw new DatatypeException(
          Problem.COUNT, "cannot count " + items() + " items of " + perItem + " each");
    }
    return new Split(Arrays.stream(starts).map(start -> start * perItem).toArray());
  }

  /**
   * Every share's number of items, for Scatterv and Gatherv.
   *
   * @throws DatatypeException if a number does not fit an {@code int}
   */
  public int[] counts() {
    return IntStream.range(0, parts()).map(part -> narrow(count(part))).toArray();
  }

  /**
   * The index of every share's first item, for Scatterv and Gatherv.
   *
   * @throws DatatypeException if an index does not fit an {@code int}
   */
  public int[] displacements() {
    return IntStream.range(0, parts()).map(part -> narrow(start(part))).toArray();
  }

  static int narrow(long value) {
    if (value > Integer.MAX_VALUE) {
      throw new DatatypeException(
          Problem.COUNT,
          value + " does not fit MPI's int; use a larger datatype, so that the counts are smaller");
    }
    return (int) value;
  }

  /** Whether both splits have the same shares. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Split that && Arrays.equals(starts, that.starts);
  }

  /** A hash of the shares. */
  @Override
  public int hashCode() {
    return Arrays.hashCode(starts);
  }

  /** Lists each share's number of items. */
  @Override
  public String toString() {
    return "Split" + IntStream.range(0, parts()).mapToObj(this::count).toList();
  }
}
