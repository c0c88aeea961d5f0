package io.dogear.messaging.collective.algorithm;

import io.dogear.messaging.collective.schedule.BufferSlice;
import io.dogear.messaging.collective.schedule.ScheduleBuilder;
import java.util.function.IntToLongFunction;

/** A gather up a tree, with one message from each rank, at the price of forwarding the blocks. */
final class TreeGather {
  private TreeGather() {}

  /** Appends a gather of equal blocks. Only the root has {@code blocks}. */
  static void append(
      ScheduleBuilder plan, SpanningTree tree, BufferSlice own, BufferSlice[] blocks) {
    BufferSlice all = ascend(plan, tree, own, position -> position * own.bytes());
    if (tree.isRoot()) {
      unpack(plan, own, all, tree.inOrder(blocks), 0);
    }
  }

  /**
   * Collects the blocks at the root, and returns those of this rank's subtree, by position.
   *
   * @param offsets gives the size of all blocks before a position
   */
  static BufferSlice ascend(
      ScheduleBuilder plan, SpanningTree tree, BufferSlice own, IntToLongFunction offsets) {
    SpanningTree.Subtree subtree = tree.own();
    BufferSlice held = own;
    if (subtree.to() - subtree.from() > 1) {
      long bytes = offsets.applyAsLong(subtree.to()) - offsets.applyAsLong(subtree.from());
      held = plan.scratch(bytes, own);
      plan.copy(own, tree.share(held, subtree.from(), subtree.from() + 1, offsets));
    }
    for (SpanningTree.Subtree child : tree.children().reversed()) {
      plan.receive(child.rank(), tree.share(held, child.from(), child.to(), offsets));
    }
    plan.await();
    if (!tree.isRoot()) {
      plan.send(tree.parent(), held);
      plan.await();
    }
    return held;
  }

  /** Copies packed blocks to their places. This rank's own comes straight from its input. */
  static void unpack(
      ScheduleBuilder plan, BufferSlice own, BufferSlice all, BufferSlice[] to, int ownPosition) {
    plan.copy(own, to[ownPosition]);
    long[] at = BufferSlice.offsets(to);
    for (int position = 0; position < to.length; position++) {
      if (position != ownPosition) {
        plan.copy(all.slice(at[position], at[position + 1]), to[position]);
      }
    }
  }
}
