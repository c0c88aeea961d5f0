package io.dogear.datatype.plan;

/** Copies of one body. A walk is a partial copy, whole copies, and another partial copy. */
abstract sealed class LoopPlan extends PackPlan permits StridedPlan, IndexedPlan {
  final PackPlan body;

  LoopPlan(long size, PackPlan body) {
    super(size);
    this.body = body;
  }

  abstract long offsetOf(long index);

  abstract void walkWhole(PlanVisitor visitor, long at, long first, long count);

  @Override
  public final void walk(PlanVisitor visitor, long at, long from, long bytes) {
    long each = body.size;
    long index = from == 0 ? 0 : from / each;
    long skipped = from - index * each;
    if (skipped > 0) {
      long head = Math.min(bytes, each - skipped);
      body.walk(visitor, at + offsetOf(index++), skipped, head);
      bytes -= head;
    }
    long whole = bytes / each;
    if (whole > 0) {
      walkWhole(visitor, at, index, whole);
    }
    long tail = bytes - whole * each;
    if (tail > 0) {
      body.walk(visitor, at + offsetOf(index + whole), 0, tail);
    }
  }
}
