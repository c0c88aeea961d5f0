package io.dogear.messaging.collective.algorithm;

import static io.dogear.messaging.collective.schedule.BufferSlice.NOTHING;

import io.dogear.messaging.collective.schedule.ScheduleBuilder;

/** A barrier in ceil(lg p) rounds of empty messages. */
public final class DisseminationBarrier {
  private DisseminationBarrier() {}

  public static void append(ScheduleBuilder plan) {
    for (int distance = 1; distance < plan.size(); distance *= 2) {
      plan.exchange(plan.around(distance), NOTHING, plan.around(-distance), NOTHING);
    }
  }
}
