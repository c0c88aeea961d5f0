package io.dogear.messaging.collective.algorithm;

import io.dogear.messaging.collective.schedule.BufferSlice;
import io.dogear.messaging.collective.schedule.ScheduleBuilder;

/** An allreduce by recursive doubling: lg p rounds of n bytes, and two more off a power of two. */
public final class DoublingAllreduce {
  private DoublingAllreduce() {}

  public static void append(ScheduleBuilder plan, BufferSlice input, BufferSlice output) {
    PowerOfTwoFold fold = new PowerOfTwoFold(plan, 0);
    int updates = Integer.numberOfTrailingZeros(fold.seats()) + (fold.isPaired() ? 1 : 0);
    PartialResult partial = new PartialResult(plan, input, output, updates);
    fold.enter(input, partial::next);
    if (fold.isSeated()) {
      for (int distance = 1; distance < fold.seats(); distance *= 2) {
        int peer = fold.holder(fold.seat() ^ distance);
        plan.send(peer, partial.current());
        partial.combine(peer);
      }
      partial.finish();
    }
    fold.leave(output);
  }
}
