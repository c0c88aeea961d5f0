package io.dogear.messaging.collective.algorithm;

import io.dogear.messaging.collective.schedule.BufferSlice;
import io.dogear.messaging.collective.schedule.ScheduleBuilder;

/** An allgather in p - 1 rounds, with no scratch memory. */
public final class RingAllgather {
  private static final int NOBODY = -1;

  private RingAllgather() {}

  public static void append(ScheduleBuilder plan, BufferSlice own, BufferSlice[] blocks) {
    plan.copy(own, blocks[plan.rank()]);
    circulate(plan, blocks, NOBODY);
  }

  /** Passes every rank's block round the ring, but not to a rank that holds them all. */
  static void circulate(ScheduleBuilder plan, BufferSlice[] blocks, int holder) {
    for (int round = 0; round < plan.size() - 1; round++) {
      if (plan.around(1) != holder) {
        plan.send(plan.around(1), blocks[plan.around(-round)]);
      }
      if (plan.rank() != holder) {
        plan.receive(plan.around(-1), blocks[plan.around(-round - 1)]);
      }
      plan.await();
    }
  }
}
