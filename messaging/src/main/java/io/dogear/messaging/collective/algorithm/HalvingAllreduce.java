package io.dogear.messaging.collective.algorithm;

import io.dogear.messaging.collective.schedule.BufferSlice;
import io.dogear.messaging.collective.schedule.ScheduleBuilder;
import java.util.Arrays;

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

  /** The same, except that each piece of the result goes to each host only once. */
  static void appendByHosts(ScheduleBuilder plan, BufferSlice input, BufferSlice output) {
    PowerOfTwoFold fold = new PowerOfTwoFold(plan, 0);
    RecursiveHalving halving = RecursiveHalving.even(plan, fold, input);
    halving.reduce(input, output);
    BufferSlice[] pieces = new BufferSlice[plan.size()];
    Arrays.fill(pieces, output.slice(0, 0));
    for (int seat = 0; seat < fold.seats(); seat++) {
      pieces[fold.holder(seat)] = halving.share(output, seat, fold.seats() / 2);
    }
    DirectAllgather.append(plan, pieces[plan.rank()], pieces);
  }
}
