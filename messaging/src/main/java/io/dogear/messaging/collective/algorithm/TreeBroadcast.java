package io.dogear.messaging.collective.algorithm;

import io.dogear.messaging.collective.schedule.BufferSlice;
import io.dogear.messaging.collective.schedule.ScheduleBuilder;
import java.util.function.Function;

/** A broadcast down a tree, with a round of n bytes for each level. */
final class TreeBroadcast {
  private TreeBroadcast() {}

  static void append(ScheduleBuilder plan, SpanningTree tree, BufferSlice data) {
    descend(plan, tree, subtree -> data);
  }

  /** Passes each subtree its share, from the root down. */
  static void descend(
      ScheduleBuilder plan, SpanningTree tree, Function<SpanningTree.Subtree, BufferSlice> share) {
    if (!tree.isRoot()) {
      plan.receive(tree.parent(), share.apply(tree.own()));
      plan.await();
    }
    for (SpanningTree.Subtree child : tree.children()) {
      plan.send(child.rank(), share.apply(child));
    }
    plan.await();
  }
}
