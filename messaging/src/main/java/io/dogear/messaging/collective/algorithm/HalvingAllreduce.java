package io.dogear.messaging.collective.algorithm;

import io.dogear.messaging.collective.schedule.BufferSlice;
import io.dogear.messaging.collective.schedule.ScheduleBuilder;

/** Rabenseifner's allreduce, a reduce-scatter and an allgather: 2 lg p rounds, 2n bytes in all. */
public final class HalvingAllreduce {
  private HalvingAllreduce() {}

  public static void append(ScheduleBuilder plan, BufferSlice input, BufferSlice output) {
    PowerOfTwoFold fold = new PowerOfTwoFold(plan, 0);
    RecursiveHalving halving = RecursiveHalving.even(plan, fold, input);
    halving.reduce(input, output);
    int seat = fold.seat();
    for (int distance = fold.seats() / 2; fold.isSeated() && distance > 0; distance /= 2) {
      int peer = fold.holder(seat ^ distance);
      plan.exchange(
          peer,
          halving.share(output, seat, distance),
          peer,
          halving.share(output, seat ^ distance, distance));
    }
    fold.leave(output);
  }
}
