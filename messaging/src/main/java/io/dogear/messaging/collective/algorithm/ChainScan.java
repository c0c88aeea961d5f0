package io.dogear.messaging.collective.algorithm;

import io.dogear.messaging.collective.schedule.BufferSlice;
import io.dogear.messaging.collective.schedule.ScheduleBuilder;

/**
 * Prefix reductions along runs of eight ranks, in which each rank adds its data to the prefix of
 * the one before it. A rank waits for no later rank of its run, so repeated calls overlap. The last
 * ranks of the runs scan their totals by recursive doubling, and each passes its result to the next
 * run, whose ranks put it on the left of their own prefixes.
 */
final class ChainScan {
  private static final int RUN = 8;

  private ChainScan() {}

  /** Appends the scan. The exclusive kind leaves rank 0's output alone. */
  static void append(
      ScheduleBuilder plan, BufferSlice input, BufferSlice output, boolean inclusive) {
    int rank = plan.rank();
    int first = rank - rank % RUN;
    boolean endsRun = rank == first + RUN - 1;
    boolean passesOn = rank + 1 < plan.size();
    BufferSlice prefix = input;
    if (rank > first && inclusive) {
      prefix = output;
      plan.combine(rank - 1, input, output);
    } else if (rank > first) {
      BufferSlice before = input.equals(output) && passesOn ? plan.scratch(input) : output;
      plan.receive(rank - 1, before);
      plan.await();
      if (passesOn) {
        prefix = plan.scratch(input);
        plan.reduce(before, input, prefix);
      }
      plan.copy(before, output);
    }
    if (passesOn && !endsRun) {
      plan.send(rank + 1, prefix);
    }
    if (rank == first && inclusive) {
      plan.copy(input, output);
    }
    plan.await();
    BufferSlice total = BufferSlice.NOTHING;
    if (endsRun && passesOn) {
      total = plan.scratch(input);
      DoublingScan.inclusive(
          plan.among((plan.size() - 1) / RUN, run -> run * RUN + RUN - 1), prefix, total);
      plan.send(rank + 1, total);
    }
    if (first > 0) {
      boolean hasPrefix = inclusive || rank > first;
      BufferSlice earlier = hasPrefix ? plan.scratch(input) : output;
      spread(plan, first, earlier);
      if (endsRun && passesOn && inclusive) {
        // These are the bits that the exclusive scan gives the next rank.
        plan.copy(total, output);
      } else if (hasPrefix) {
        plan.reduce(earlier, output, output);
      }
    }
  }

  /** Brings the total of all earlier runs to the ranks of this one. */
  private static void spread(ScheduleBuilder plan, int first, BufferSlice earlier) {
    if (plan.rank() == first) {
      plan.receive(first - 1, earlier);
      plan.await();
    }
    ScheduleBuilder run = plan.among(Math.min(RUN, plan.size() - first), i -> first + i);
    TreeBroadcast.append(run, SpanningTree.of(run, 0, RUN), earlier);
  }
}
