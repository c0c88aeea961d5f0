package io.dogear.messaging.collective.algorithm;

import io.dogear.messaging.collective.schedule.BufferSlice;
import io.dogear.messaging.collective.schedule.ScheduleBuilder;

/** Gather and scatter by one message between the root and each rank: every byte moves once. */
public final class LinearGatherScatter {
  private LinearGatherScatter() {}

  /** Appends a gather. Only the root has {@code blocks}. */
  public static void gather(ScheduleBuilder plan, BufferSlice own, BufferSlice[] blocks, int root) {
    if (plan.rank() != root) {
      plan.send(root, own);
      return;
    }
    for (int distance = 1; distance < plan.size(); distance++) {
      plan.receive(plan.around(distance), blocks[plan.around(distance)]);
    }
    plan.copy(own, blocks[root]);
  }

  /** Appends a scatter. Only the root has {@code blocks}. */
  public static void scatter(
      ScheduleBuilder plan, BufferSlice[] blocks, BufferSlice own, int root) {
    if (plan.rank() != root) {
      plan.receive(root, own);
      return;
    }
    for (int distance = 1; distance < plan.size(); distance++) {
      plan.send(plan.around(distance), blocks[plan.around(distance)]);
    }
    plan.copy(blocks[root], own);
  }
}
