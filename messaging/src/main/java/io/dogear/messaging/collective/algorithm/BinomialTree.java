package io.dogear.messaging.collective.algorithm;

import io.dogear.messaging.collective.schedule.BufferSlice;
import io.dogear.messaging.collective.schedule.ScheduleBuilder;
import java.util.ArrayList;
import java.util.List;

/**
 * This rank's node in a binomial tree. Nodes are numbered from the root round the ring, so that a
 * subtree is its top node and the ones that follow it.
 */
public record BinomialTree(int node, int size, int root) {
  /** A world rank's node in the tree of all ranks, whose root is rank 0. */
  public static BinomialTree ofWorld(int rank, int size) {
    return new BinomialTree(rank, size, 0);
  }

  static BinomialTree of(ScheduleBuilder plan, int root) {
    return new BinomialTree(plan.around(-root), plan.size(), root);
  }

  public boolean isRoot() {
    return node == 0;
  }

  int rank() {
    return rankOf(node);
  }

  int rankOf(int other) {
    return (other + root) % size;
  }

  public int parentRank() {
    return rankOf(node - Integer.lowestOneBit(node));
  }

  /** The number of nodes in this subtree. */
  int span() {
    return isRoot() ? size : Math.min(Integer.lowestOneBit(node), size - node);
  }

  /** The children, farthest first. */
  List<BinomialTree> children() {
    List<BinomialTree> children = new ArrayList<>();
    for (int distance = Integer.highestOneBit(span() - 1); distance > 0; distance /= 2) {
      children.add(new BinomialTree(node + distance, size, root));
    }
    return children;
  }

  /** The children's ranks, farthest first. */
  public int[] childRanks() {
    List<BinomialTree> children = children();
    int[] ranks = new int[children.size()];
    for (int i = 0; i < ranks.length; i++) {
      ranks[i] = children.get(i).rank();
    }
    return ranks;
  }

  /** Some nodes' share of a slice that holds an equal block for each node of this subtree. */
  BufferSlice blocks(BufferSlice subtree, int first, int count) {
    long blockBytes = subtree.bytes() / span();
    return subtree.slice((first - node) * blockBytes, (first - node + count) * blockBytes);
  }
}
