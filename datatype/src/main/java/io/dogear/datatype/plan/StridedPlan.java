package io.dogear.datatype.plan;

/** Equally spaced copies of a body. */
final class StridedPlan extends LoopPlan {
  final long stride;

  StridedPlan(long size, PackPlan body, long stride) {
    super(size, body);
    this.stride = stride;
  }

  /** Whether a copy of the whole loop at this offset would keep its step. */
  boolean continuesAt(long offset) {
    return offset - stride == offsetOf(size / body.size - 1);
  }

  @Override
  long offsetOf(long index) {
    return index * stride;
  }

  @Override
  void walkWhole(PlanVisitor visitor, long at, long first, long count) {
    visitor.strided(body, at + offsetOf(first), stride, count);
  }
}
