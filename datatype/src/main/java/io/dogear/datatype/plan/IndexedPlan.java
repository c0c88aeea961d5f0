package io.dogear.datatype.plan;

/** Copies of a body at listed offsets. */
final class IndexedPlan extends LoopPlan {
  /** Ints, because a gather reads as many offsets as values. */
  private final int[] offsets;

  IndexedPlan(PackPlan body, int[] offsets) {
    super(body.size * offsets.length, body);
    this.offsets = offsets;
  }

  @Override
  long offsetOf(long index) {
    return offsets[(int) index];
  }

  @Override
  void walkWhole(PlanVisitor visitor, long at, long first, long count) {
    visitor.indexed(body, at, offsets, (int) first, (int) (first + count));
  }
}
