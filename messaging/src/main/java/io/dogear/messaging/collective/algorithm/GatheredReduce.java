package io.dogear.messaging.collective.algorithm;

import io.dogear.messaging.collective.schedule.BufferSlice;
import io.dogear.messaging.collective.schedule.ScheduleBuilder;
import java.util.Arrays;

/**
 * Reductions of short vectors, in which a rank gathers all operands and evaluates the whole
 * expression. The messages then need not follow the expression.
 */
final class GatheredReduce {
  private GatheredReduce() {}

  /** Appends a reduce at the root of a tree of two or more ranks. */
  static void atRoot(
      ScheduleBuilder plan, SpanningTree tree, BufferSlice input, BufferSlice output) {
    BufferSlice all = TreeGather.ascend(plan, tree, input, position -> position * input.bytes());
    if (tree.isRoot()) {
      int[] ranks = tree.ranks();
      BufferSlice[] byPosition = all.split(all.cuts(ranks.length, 1));
      BufferSlice[] operands = new BufferSlice[ranks.length];
      for (int position = 0; position < ranks.length; position++) {
        operands[ranks[position]] = byPosition[position];
      }
      evaluate(plan, operands, 0, ranks.length, output);
    }
  }

  /** Appends an allreduce of two or more ranks, in which each sends its vector to all others. */
  static void everywhere(ScheduleBuilder plan, BufferSlice input, BufferSlice output) {
    BufferSlice[] operands = new BufferSlice[plan.size()];
    Arrays.setAll(operands, rank -> plan.scratch(input));
    DirectAllgather.append(plan, input, operands);
    evaluate(plan, operands, 0, operands.length, output);
  }

  /** The value of a part of the expression overwrites the last of its operands. */
  private static void evaluate(
      ScheduleBuilder plan, BufferSlice[] operands, int from, int to, BufferSlice target) {
    if (to - from > 1) {
      int middle = new PowerOfTwoFold(plan, 0).middle(from, to);
      evaluate(plan, operands, from, middle, operands[middle - 1]);
      evaluate(plan, operands, middle, to, operands[to - 1]);
      plan.reduce(operands[middle - 1], operands[to - 1], target);
    }
  }
}
