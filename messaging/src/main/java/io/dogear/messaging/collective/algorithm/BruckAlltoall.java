package io.dogear.messaging.collective.algorithm;

import io.dogear.messaging.collective.schedule.BufferSlice;
import io.dogear.messaging.collective.schedule.ScheduleBuilder;
import java.util.Arrays;
import java.util.stream.IntStream;

/** An all-to-all of equal blocks in ceil(lg p) rounds, each of which moves half of them. */
public final class BruckAlltoall {
  private BruckAlltoall() {}

  public static void append(ScheduleBuilder plan, BufferSlice[] from, BufferSlice[] to) {
    int size = plan.size();
    long bytes = to[0].bytes();
    plan.copy(from[plan.rank()], to[plan.rank()]);
    // Block i has i ranks to travel, and makes one hop for each bit of i.
    BufferSlice[] travelling = new BufferSlice[size];
    Arrays.setAll(travelling, i -> from[plan.around(i)]);
    BufferSlice outgoing = plan.scratch(size / 2 * bytes, to[0]);
    for (int hop = 1; hop < size; hop *= 2) {
      int bit = hop;
      int[] moving = IntStream.range(0, size).filter(i -> (i & bit) != 0).toArray();
      BufferSlice incoming = plan.scratch(moving.length * bytes, to[0]);
      for (int k = 0; k < moving.length; k++) {
        plan.copy(travelling[moving[k]], outgoing.slice(k * bytes, (k + 1) * bytes));
        travelling[moving[k]] = incoming.slice(k * bytes, (k + 1) * bytes);
      }
      plan.exchange(
          plan.around(hop), outgoing.slice(0, incoming.bytes()), plan.around(-hop), incoming);
    }
    for (int i = 1; i < size; i++) {
      plan.copy(travelling[i], to[plan.around(-i)]);
    }
  }
}
