package io.dogear.messaging.collective.algorithm;

import io.dogear.messaging.collective.schedule.BufferSlice;
import io.dogear.messaging.collective.schedule.ScheduleBuilder;

/** Prefix reductions in ceil(lg p) rounds of n bytes, and one more for the exclusive kind. */
public final class DoublingScan {
  private DoublingScan() {}

  public static void inclusive(ScheduleBuilder plan, BufferSlice input, BufferSlice output) {
    int rank = plan.rank();
    int updates = Integer.SIZE - Integer.numberOfLeadingZeros(rank);
    PartialResult partial = new PartialResult(plan, input, output, updates);
    for (int distance = 1; distance < plan.size(); distance *= 2) {
      if (rank + distance < plan.size()) {
        plan.send(rank + distance, partial.current());
      }
      if (rank >= distance) {
        partial.combine(rank - distance);
      }
    }
    partial.finish();
  }

  /** Appends a scan that leaves out each rank's own data, and so leaves rank 0's output alone. */
  public static void exclusive(ScheduleBuilder plan, BufferSlice input, BufferSlice output) {
    if (plan.rank() + 1 < plan.size()) {
      plan.send(plan.rank() + 1, input);
    }
    if (plan.rank() > 0) {
      BufferSlice shifted = plan.scratch(input);
      plan.receive(plan.rank() - 1, shifted);
      plan.await();
      inclusive(plan.among(plan.size() - 1, i -> i + 1), shifted, output);
    }
  }
}
