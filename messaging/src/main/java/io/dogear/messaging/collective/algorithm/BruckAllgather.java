package io.dogear.messaging.collective.algorithm;

import io.dogear.messaging.collective.schedule.BufferSlice;
import io.dogear.messaging.collective.schedule.ScheduleBuilder;
import java.util.Arrays;

/** An allgather in ceil(lg p) rounds, at the price of copying every block once more. */
public final class BruckAllgather {
  private BruckAllgather() {}

  public static void append(ScheduleBuilder plan, BufferSlice own, BufferSlice[] blocks) {
    int size = plan.size();
    BufferSlice[] rotated = new BufferSlice[size];
    Arrays.setAll(rotated, i -> blocks[plan.around(i)]);
    long[] at = BufferSlice.offsets(rotated);
    BufferSlice all = plan.scratch(at[size], blocks[0]);
    plan.copy(own, all.slice(0, at[1]));
    for (int have = 1; have < size; have *= 2) {
      int more = Math.min(have, size - have);
      plan.exchange(
          plan.around(-have),
          all.slice(0, at[more]),
          plan.around(have),
          all.slice(at[have], at[have + more]));
    }
    plan.copy(own, rotated[0]);
    for (int i = 1; i < size; i++) {
      plan.copy(all.slice(at[i], at[i + 1]), rotated[i]);
    }
  }
}
