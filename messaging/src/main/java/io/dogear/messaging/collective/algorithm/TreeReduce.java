package io.dogear.messaging.collective.algorithm;

import io.dogear.messaging.collective.schedule.BufferSlice;
import io.dogear.messaging.collective.schedule.ScheduleBuilder;
import java.util.function.Supplier;

/** A reduce in ceil(lg p) rounds of n bytes. */
public final class TreeReduce {
  private TreeReduce() {}

  /** Appends the reduce. Only the root has an {@code output}. */
  public static void append(ScheduleBuilder plan, BufferSlice input, BufferSlice output, int root) {
    PowerOfTwoFold fold = new PowerOfTwoFold(plan, root);
    int seat = fold.seat();
    int rootSeat = fold.seatOf(root);
    Supplier<BufferSlice> room = () -> plan.rank() == root ? output : plan.scratch(input);
    BufferSlice partial = fold.enter(input, room);
    for (int width = 1; fold.isSeated() && width < fold.seats(); width *= 2) {
      int peer = fold.holder(collector(seat ^ width, width, rootSeat));
      if (collector(seat, 2 * width, rootSeat) != seat) {
        plan.send(peer, partial);
        plan.await();
        return;
      }
      BufferSlice own = partial;
      partial = width == 1 && !fold.isPaired() ? room.get() : partial;
      plan.combine(peer, own, partial);
    }
    if (plan.rank() == root) {
      plan.copy(partial, output);
    }
  }

  /** Which seat collects the aligned run of this width that has the given seat in it. */
  private static int collector(int seat, int width, int rootSeat) {
    return (seat ^ rootSeat) < width ? rootSeat : seat & -width;
  }
}
