package io.dogear.messaging.collective.algorithm;

import io.dogear.messaging.collective.schedule.BufferSlice;
import io.dogear.messaging.collective.schedule.ScheduleBuilder;

/**
 * Reduces a vector in lg p rounds that together move under n bytes, and leaves each seat one piece
 * of the result: the one whose number is the seat's with its bits reversed.
 *
 * @param cuts the offsets that cut the vector into as many pieces as there are seats
 */
@SuppressWarnings("ArrayRecordComponent") // Nothing changes the cuts.
record RecursiveHalving(ScheduleBuilder plan, PowerOfTwoFold fold, long[] cuts) {
  static RecursiveHalving even(ScheduleBuilder plan, PowerOfTwoFold fold, BufferSlice vector) {
    return new RecursiveHalving(plan, fold, vector.cuts(fold.seats(), plan.itemBytes()));
  }

  /** Leaves this seat's piece in {@code work}, which only a seated rank needs. */
  void reduce(BufferSlice input, BufferSlice work) {
    BufferSlice partial = fold.enter(input, () -> work);
    if (!fold.isSeated()) {
      return;
    }
    int seat = fold.seat();
    for (int distance = 1; distance < fold.seats(); distance *= 2) {
      int peer = fold.holder(seat ^ distance);
      plan.send(peer, share(partial, seat ^ distance, distance));
      plan.combine(peer, share(partial, seat, distance), share(work, seat, distance));
      partial = work;
    }
    plan.copy(partial, work);
  }

  /** The part of a vector that a seat keeps in the round with this distance. */
  BufferSlice share(BufferSlice vector, int seat, int distance) {
    int pieces = fold.seats() / distance / 2;
    int first = reversed(seat) & -pieces;
    return vector.slice(cuts[first], cuts[first + pieces]);
  }

  /** The piece that a seat ends with; also the seat that ends with a piece. */
  int reversed(int number) {
    return Integer.reverse(number * 2) >>> Integer.numberOfLeadingZeros(fold.seats());
  }
}
