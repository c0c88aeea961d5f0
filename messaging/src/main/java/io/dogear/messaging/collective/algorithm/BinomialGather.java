package io.dogear.messaging.collective.algorithm;

import io.dogear.messaging.collective.schedule.BufferSlice;
import io.dogear.messaging.collective.schedule.ScheduleBuilder;

/** A gather of equal blocks in ceil(lg p) rounds, at the price of forwarding and copying them. */
public final class BinomialGather {
  private BinomialGather() {}

  /** Appends the gather. Only the root has {@code blocks}. */
  public static void append(ScheduleBuilder plan, BufferSlice own, BufferSlice[] blocks, int root) {
    BinomialTree tree = BinomialTree.of(plan, root);
    BufferSlice subtree = tree.span() == 1 ? own : plan.scratch(own.bytes() * tree.span(), own);
    if (tree.span() > 1) {
      plan.copy(own, tree.blocks(subtree, tree.node(), 1));
    }
    for (BinomialTree child : tree.children()) {
      plan.receive(child.rank(), tree.blocks(subtree, child.node(), child.span()));
    }
    plan.await();
    if (tree.isRoot()) {
      plan.copy(own, blocks[root]);
      for (int node = 1; node < plan.size(); node++) {
        plan.copy(tree.blocks(subtree, node, 1), blocks[tree.rankOf(node)]);
      }
    } else {
      plan.send(tree.parentRank(), subtree);
    }
  }
}
