package io.dogear.messaging.collective.algorithm;

import io.dogear.messaging.collective.schedule.BufferSlice;
import io.dogear.messaging.collective.schedule.ScheduleBuilder;
import java.util.function.IntToLongFunction;

/** A scatter down a tree, with one message to each rank, at the price of forwarding the blocks. */
final class TreeScatter {
  private TreeScatter() {}

  /**
   * Appends the scatter. Only the root has {@code blocks}.
   *
   * @param offsets gives the size of all blocks before a position
   */
  static void append(
      ScheduleBuilder plan,
      SpanningTree tree,
      BufferSlice[] blocks,
      BufferSlice own,
      IntToLongFunction offsets) {
    int first = tree.own().from();
    long bytes = offsets.applyAsLong(tree.own().to()) - offsets.applyAsLong(first);
    BufferSlice held = plan.scratch(bytes, own);
    BufferSlice[] ordered = tree.isRoot() ? tree.inOrder(blocks) : new BufferSlice[0];
    for (int position = 1; position < ordered.length; position++) {
      plan.copy(ordered[position], tree.share(held, position, position + 1, offsets));
    }
    TreeBroadcast.descend(plan, tree, part -> tree.share(held, part.from(), part.to(), offsets));
    plan.copy(tree.isRoot() ? ordered[0] : tree.share(held, first, first + 1, offsets), own);
  }
}
