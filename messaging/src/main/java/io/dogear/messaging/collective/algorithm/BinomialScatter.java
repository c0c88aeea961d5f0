package io.dogear.messaging.collective.algorithm;

import io.dogear.messaging.collective.schedule.BufferSlice;
import io.dogear.messaging.collective.schedule.ScheduleBuilder;

/** A scatter of equal blocks in ceil(lg p) rounds, at the price of forwarding and copying them. */
public final class BinomialScatter {
  private BinomialScatter() {}

  /** Appends the scatter. Only the root has {@code blocks}. */
  public static void append(ScheduleBuilder plan, BufferSlice[] blocks, BufferSlice own, int root) {
    BinomialTree tree = BinomialTree.of(plan, root);
    BufferSlice subtree = plan.scratch(own.bytes() * tree.span(), own);
    if (tree.isRoot()) {
      for (int node = 1; node < plan.size(); node++) {
        plan.copy(blocks[tree.rankOf(node)], tree.blocks(subtree, node, 1));
      }
    }
    BinomialBroadcast.descend(plan, root, part -> tree.blocks(subtree, part.node(), part.span()));
    plan.copy(tree.isRoot() ? blocks[root] : tree.blocks(subtree, tree.node(), 1), own);
  }
}
