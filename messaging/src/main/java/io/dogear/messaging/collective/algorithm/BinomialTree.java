package io.dogear.messaging.collective.algorithm;

import io.dogear.messaging.comm.RanksByHost;
import java.util.List;

/**
 * A world rank's node in the binomial tree of all ranks, whose root is rank 0. Dogear's own
 * protocols use it.
 */
public final class BinomialTree {
  private final SpanningTree tree;

  private BinomialTree(SpanningTree tree) {
    this.tree = tree;
  }

  public static BinomialTree ofWorld(int rank, int size) {
    return new BinomialTree(new SpanningTree(RanksByHost.oneHost(size), rank, 0, 2));
  }

  public boolean isRoot() {
    return tree.isRoot();
  }

  public int parentRank() {
    return tree.parent();
  }

  /** The children's ranks, farthest first. */
  public int[] childRanks() {
    List<SpanningTree.Subtree> children = tree.children();
    int[] ranks = new int[children.size()];
    for (int i = 0; i < ranks.length; i++) {
      ranks[i] = children.get(i).rank();
    }
    return ranks;
  }
}
