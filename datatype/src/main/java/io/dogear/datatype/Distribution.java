package io.dogear.datatype;

import io.dogear.datatype.DatatypeException.Problem;

/** How one dimension of a {@link TypeMap#darray} is divided among the ranks along it. */
public final class Distribution {
  /** As a block length: the shortest block with which one round covers the dimension. */
  static final long EVEN = -1;

  /** As a block length: the whole dimension. */
  static final long WHOLE = -2;

  /** The block length, or one of the two codes above. */
  final long block;

  final boolean cyclic;

  private Distribution(long block, boolean cyclic) {
    this.block = block;
    this.cyclic = cyclic;
  }

  /** Leaves the dimension whole. The grid must have one rank along this dimension. */
  public static Distribution none() {
    return new Distribution(WHOLE, false);
  }

  /**
   * Gives each rank one block, whose length is the dimension's divided by the ranks, rounded up.
   */
  public static Distribution block() {
    return new Distribution(EVEN, false);
  }

  /** Gives each rank one block of {@code length} items. The blocks must cover the dimension. */
  public static Distribution block(long length) {
    return new Distribution(positive(length), false);
  }

  /** Deals blocks of {@code length} items out to the ranks in turn. */
  public static Distribution cyclic(long length) {
    return new Distribution(positive(length), true);
  }

  private static long positive(long length) {
    if (length < 1) {
      throw new DatatypeException(
          Problem.ARGUMENT, "a distribution's block length must be positive, but is " + length);
    }
    return length;
  }
}
