package io.dogear.messaging.collective.algorithm;

import io.dogear.messaging.collective.schedule.BufferSlice;
import io.dogear.messaging.collective.schedule.ScheduleBuilder;

/** Rabenseifner's reduce, a reduce-scatter and a gather: 2 lg p rounds, 2n bytes in all. */
public final class HalvingReduce {
  private HalvingReduce() {}

  /** Appends the reduce. Only the root has an {@code output}. */
  public static void append(ScheduleBuilder plan, BufferSlice input, BufferSlice output, int root) {
    PowerOfTwoFold fold = new PowerOfTwoFold(plan, root);
    BufferSlice work = plan.rank() == root || !fold.isSeated() ? output : plan.scratch(input);
    RecursiveHalving halving = RecursiveHalving.even(plan, fold, input);
    halving.reduce(input, work);
    int seat = fold.seat();
    for (int distance = fold.seats() / 2; fold.isSeated() && distance > 0; distance /= 2) {
      int peer = fold.holder(seat ^ distance);
      if (((seat ^ fold.seatOf(root)) & distance) != 0) {
        plan.send(peer, halving.share(work, seat, distance));
        return;
      }
      plan.receive(peer, halving.share(work, seat ^ distance, distance));
      plan.await();
    }
  }
}
