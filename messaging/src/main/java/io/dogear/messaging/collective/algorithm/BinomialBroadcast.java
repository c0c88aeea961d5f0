package io.dogear.messaging.collective.algorithm;

import io.dogear.messaging.collective.schedule.BufferSlice;
import io.dogear.messaging.collective.schedule.ScheduleBuilder;
import java.util.function.Function;

/** A broadcast in ceil(lg p) rounds of n bytes. */
public final class BinomialBroadcast {
  private BinomialBroadcast() {}

  public static void append(ScheduleBuilder plan, BufferSlice data, int root) {
    descend(plan, root, subtree -> data);
  }

  /** Passes each subtree its share, from the root down. */
  static void descend(ScheduleBuilder plan, int root, Function<BinomialTree, BufferSlice> share) {
    BinomialTree tree = BinomialTree.of(plan, root);
    if (!tree.isRoot()) {
      plan.receive(tree.parentRank(), share.apply(tree));
      plan.await();
    }
    for (BinomialTree child : tree.children()) {
      plan.send(child.rank(), share.apply(child));
    }
    plan.await();
  }
}
