package io.dogear.messaging.collective.algorithm;

import io.dogear.messaging.collective.schedule.BufferSlice;
import io.dogear.messaging.collective.schedule.ScheduleBuilder;
import java.util.function.Supplier;

/**
 * Brings a reduction down to a power of two of participants, called seats, by pairing off the
 * lowest ranks. One rank of each pair holds the pair's seat, and every other rank has a seat of its
 * own. With six ranks, the four seats are {0, 1}, {2, 3}, {4} and {5}.
 *
 * <p>Every reduction algorithm then combines seats 1 apart, 2 apart, 4 apart and so on. So all
 * algorithms evaluate the same expression, in rank order, and give the same bits.
 */
final class PowerOfTwoFold {
  private final ScheduleBuilder plan;
  private final int seats;
  private final int pairs;
  private final int root;

  /** A fold in which {@code root} keeps its seat, and otherwise the even rank of a pair. */
  PowerOfTwoFold(ScheduleBuilder plan, int root) {
    this.plan = plan;
    this.root = root;
    seats = Integer.highestOneBit(plan.size());
    pairs = plan.size() - seats;
  }

  int seats() {
    return seats;
  }

  int seat() {
    return seatOf(plan.rank());
  }

  int seatOf(int rank) {
    return rank < 2 * pairs ? rank / 2 : rank - pairs;
  }

  /** The lowest rank that a seat stands for. */
  int firstRank(int seat) {
    return seat + Math.min(seat, pairs);
  }

  /** Where the right operand starts, in the part of the expression for these two or more ranks. */
  int middle(int from, int to) {
    return to - from == 2 ? from + 1 : firstRank((seatOf(from) + seatOf(to - 1) + 1) / 2);
  }

  /** Whether these ranks together make up one operand of the expression. */
  boolean isOperand(int from, int to) {
    int low = 0;
    int high = plan.size();
    while (high - low > to - from) {
      int middle = middle(low, high);
      if (from < middle) {
        high = middle;
      } else {
        low = middle;
      }
    }
    return low == from && high == to;
  }

  /** The rank that works for a seat. */
  int holder(int seat) {
    return seat == seatOf(root) ? root : firstRank(seat);
  }

  boolean isSeated() {
    return holder(seat()) == plan.rank();
  }

  boolean isPaired() {
    return plan.rank() < 2 * pairs;
  }

  /** Combines each pair's data at its holder, and returns where this seat's data is now. */
  BufferSlice enter(BufferSlice input, Supplier<BufferSlice> room) {
    if (!isPaired()) {
      return input;
    } else if (!isSeated()) {
      plan.send(plan.rank() ^ 1, input);
      plan.await();
      return input;
    }
    BufferSlice combined = room.get();
    plan.combine(plan.rank() ^ 1, input, combined);
    return combined;
  }

  /** Hands the result to the ranks that gave up their seats. */
  void leave(BufferSlice result) {
    if (isPaired() && isSeated()) {
      plan.send(plan.rank() ^ 1, result);
    } else if (isPaired()) {
      plan.receive(plan.rank() ^ 1, result);
    }
  }
}
