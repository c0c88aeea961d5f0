package io.dogear.ckpt.declared.array;

/**
 * A block that is not empty, and the rank that owns it.
 *
 * @param offset how many elements come before the block in its rank's part
 */
record OwnedBlock(int rank, Hyperslab box, long offset) {
  /**
   * How many elements of the part come before one of this block's pieces. The pieces lie in
   * row-major order, so the earlier pieces make up one slab for each dimension.
   */
  long offsetOf(Hyperslab piece) {
    long before = offset;
    long slab = box.volume();
    for (int d = 0; d < box.dimensions(); d++) {
      slab /= box.size()[d];
      before += slab * (piece.start()[d] - box.start()[d]);
      slab *= piece.size()[d];
    }
    return before;
  }
}
