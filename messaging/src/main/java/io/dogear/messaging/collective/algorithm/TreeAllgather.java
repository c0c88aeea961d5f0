package io.dogear.messaging.collective.algorithm;

import io.dogear.messaging.collective.schedule.BufferSlice;
import io.dogear.messaging.collective.schedule.ScheduleBuilder;

/** An allgather of small blocks, up a tree and down again: two messages for each rank. */
final class TreeAllgather {
  private TreeAllgather() {}

  static void append(
      ScheduleBuilder plan, SpanningTree tree, BufferSlice own, BufferSlice[] blocks) {
    BufferSlice[] ordered = tree.inOrder(blocks);
    long[] at = BufferSlice.offsets(ordered);
    // A block of the wrong size is refused here, before it is sent.
    plan.copy(own, blocks[plan.rank()]);
    BufferSlice held = TreeGather.ascend(plan, tree, own, position -> at[position]);
    BufferSlice all = tree.isRoot() ? held : plan.scratch(at[ordered.length], own);
    TreeBroadcast.append(plan, tree, all);
    TreeGather.unpack(plan, blocks[plan.rank()], all, ordered, tree.own().from());
  }
}
