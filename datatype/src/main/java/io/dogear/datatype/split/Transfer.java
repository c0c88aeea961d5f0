package io.dogear.datatype.split;

import io.dogear.datatype.TypeMap;

/** The arguments of one Scatterv or Gatherv on the side that holds the whole matrix. */
public final class Transfer {
  private final TypeMap type;
  private final long elementsPerItem;
  private final int[] counts;
  private final int[] displacements;

  Transfer(TypeMap type, long elementsPerItem, int[] counts, int[] displacements) {
    this.elementsPerItem = elementsPerItem;
    this.type = type;
    this.counts = counts;
    this.displacements = displacements;
  }

  /** The root's datatype. */
  public TypeMap type() {
    return type;
  }

  /** For each rank, its number of items of {@link #type}, or 0 if it gets none in this call. */
  public int[] counts() {
    return counts.clone();
  }

  /** For each rank, where its items start, in extents of {@link #type}. */
  public int[] displacements() {
    return displacements.clone();
  }

  /**
   * The count that a rank passes for its own buffer, in elements. It is the size of the rank's
   * whole block, or 0 if the block travels in another call.
   */
  public int localCount(int rank) {
    return Split.narrow(counts[rank] * elementsPerItem);
  }
}
