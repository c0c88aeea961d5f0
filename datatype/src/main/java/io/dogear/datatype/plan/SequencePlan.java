package io.dogear.datatype.plan;

import java.util.Arrays;

/** Different plans, each at its own offset. None is empty. */
final class SequencePlan extends PackPlan {
  private final PackPlan[] parts;
  private final long[] offsets;

  /** The packed bytes before each part, and last the total. */
  private final long[] before;

  SequencePlan(long size, PackPlan[] parts, long[] offsets) {
    super(size);
    this.parts = parts;
    this.offsets = offsets;
    before = new long[parts.length + 1];
    for (int i = 0; i < parts.length; i++) {
      before[i + 1] = before[i] + parts[i].size;
    }
  }

  @Override
  public void walk(PlanVisitor visitor, long at, long from, long bytes) {
    int found = from == 0 ? 0 : Arrays.binarySearch(before, from);
    long end = from + bytes;
    for (int i = found >= 0 ? found : -found - 2; from < end; i++) {
      long next = Math.min(end, before[i + 1]);
      if (parts[i] instanceof ContiguousPlan) {
        visitor.run(at + offsets[i] + from - before[i], next - from);
      } else {
        parts[i].walk(visitor, at + offsets[i], from - before[i], next - from);
      }
      from = next;
    }
  }
}
