package io.dogear.messaging.collective.algorithm;

import io.dogear.messaging.collective.schedule.BufferSlice;
import io.dogear.messaging.collective.schedule.ScheduleBuilder;

/** An all-to-all by p - 1 direct messages, a bounded number at a time. */
public final class PairwiseAlltoall {
  private static final int WINDOW = 16;

  private PairwiseAlltoall() {}

  public static void append(ScheduleBuilder plan, BufferSlice[] from, BufferSlice[] to) {
    // First, so that no peer's large message stands still while this rank copies.
    plan.copy(from[plan.rank()], to[plan.rank()]);
    for (int first = 1; first < plan.size(); first += WINDOW) {
      int end = Math.min(plan.size(), first + WINDOW);
      for (int distance = first; distance < end; distance++) {
        plan.send(plan.around(distance), from[plan.around(distance)]);
      }
      for (int distance = first; distance < end; distance++) {
        plan.receive(plan.around(-distance), to[plan.around(-distance)]);
      }
      plan.await();
    }
  }
}
