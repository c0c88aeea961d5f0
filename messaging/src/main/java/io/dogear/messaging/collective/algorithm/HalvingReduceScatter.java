package io.dogear.messaging.collective.algorithm;

import io.dogear.messaging.collective.schedule.BufferSlice;
import io.dogear.messaging.collective.schedule.ScheduleBuilder;
import java.util.Arrays;

/** A reduce-scatter in lg p rounds that move under n bytes, and one that takes each block home. */
public final class HalvingReduceScatter {
  private HalvingReduceScatter() {}

  /** Appends the reduce-scatter, in which rank r gets the result from {@code offsets[r]} on. */
  public static void append(
      ScheduleBuilder plan, BufferSlice input, long[] offsets, BufferSlice output) {
    PowerOfTwoFold fold = new PowerOfTwoFold(plan, 0);
    long[] cuts = new long[fold.seats() + 1];
    Arrays.setAll(cuts, seat -> offsets[fold.firstRank(seat)]);
    RecursiveHalving halving = new RecursiveHalving(plan, fold, cuts);
    BufferSlice work = fold.isSeated() ? plan.scratch(input) : BufferSlice.NOTHING;
    halving.reduce(input, work);
    int piece = halving.reversed(fold.seat());
    for (int r = fold.firstRank(piece); fold.isSeated() && r < fold.firstRank(piece + 1); r++) {
      BufferSlice block = work.slice(offsets[r], offsets[r + 1]);
      if (r == plan.rank()) {
        plan.copy(block, output);
      } else {
        plan.send(r, block);
      }
    }
    if (fold.holder(piece) != plan.rank()) {
      plan.receive(fold.holder(piece), output);
    }
  }
}
