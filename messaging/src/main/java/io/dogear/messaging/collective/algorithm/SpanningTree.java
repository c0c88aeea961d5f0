package io.dogear.messaging.collective.algorithm;

import io.dogear.messaging.collective.schedule.BufferSlice;
import io.dogear.messaging.collective.schedule.ScheduleBuilder;
import io.dogear.messaging.comm.RanksByHost;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntToLongFunction;

/**
 * This rank's node in a tree of all ranks that enters each host once. One rank leads each host. The
 * leaders form a k-nomial tree, and so do the ranks of each host. With a radix of 2 these are
 * binomial trees, and with a radix of at least their size they are flat.
 *
 * <p>Each rank has a position, counted from the root round the hosts and round each host's members.
 * A subtree is its top rank and those at the positions that follow.
 */
final class SpanningTree {
  /** The ranks at some positions, of which the first is this one. */
  record Subtree(int rank, int from, int to) {}

  private final RanksByHost hosts;
  private final int root;
  private final int radix;

  // This rank's host, and the rank itself on that host, each counted from the top of its tree.
  private final int hostNode;
  private final int localNode;

  SpanningTree(RanksByHost hosts, int rank, int root, int radix) {
    this.hosts = hosts;
    this.root = root;
    this.radix = radix;
    hostNode = Math.floorMod(hosts.hostOf(rank) - hosts.hostOf(root), hosts.count());
    localNode = Math.floorMod(hosts.indexOf(rank) - leaderIndex(hostNode), ranksOn(hostNode));
  }

  static SpanningTree of(ScheduleBuilder plan, int root, int radix) {
    return new SpanningTree(plan.hosts(), plan.rank(), root, radix);
  }

  boolean isRoot() {
    return hostNode == 0 && localNode == 0;
  }

  /** The root is its own parent. */
  int parent() {
    return localNode > 0 ? rankAt(hostNode, parentOf(localNode)) : rankAt(parentOf(hostNode), 0);
  }

  /** This rank's subtree. */
  Subtree own() {
    return localNode > 0 ? onHost(localNode) : ofHosts(hostNode);
  }

  /** The children's subtrees, farthest first. */
  List<Subtree> children() {
    List<Subtree> children = new ArrayList<>();
    int endOfHosts = localNode > 0 ? hostNode : end(hostNode, hosts.count());
    for (int node = hostNode + 1; node < endOfHosts; node = end(node, hosts.count())) {
      children.addFirst(ofHosts(node));
    }
    int remote = children.size();
    int size = ranksOn(hostNode);
    for (int node = localNode + 1; node < end(localNode, size); node = end(node, size)) {
      children.add(remote, onHost(node));
    }
    return children;
  }

  /** All ranks, by position. */
  int[] ranks() {
    int[] ranks = new int[hosts.ranksBefore(hosts.count())];
    int position = 0;
    for (int node = 0; node < hosts.count(); node++) {
      for (int local = 0; local < ranksOn(node); local++) {
        ranks[position++] = rankAt(node, local);
      }
    }
    return ranks;
  }

  /** The blocks of all ranks, by position. */
  BufferSlice[] inOrder(BufferSlice[] byRank) {
    int[] ranks = ranks();
    BufferSlice[] ordered = new BufferSlice[ranks.length];
    Arrays.setAll(ordered, position -> byRank[ranks[position]]);
    return ordered;
  }

  /**
   * Some positions' share of a slice that holds the blocks of this rank's subtree.
   *
   * @param offsets gives the size of all blocks before a position
   */
  BufferSlice share(BufferSlice blocks, int from, int to, IntToLongFunction offsets) {
    long origin = offsets.applyAsLong(positionOf(hostNode) + localNode);
    return blocks.slice(offsets.applyAsLong(from) - origin, offsets.applyAsLong(to) - origin);
  }

  private Subtree onHost(int node) {
    int start = positionOf(hostNode);
    return new Subtree(rankAt(hostNode, node), start + node, start + end(node, ranksOn(hostNode)));
  }

  private Subtree ofHosts(int node) {
    return new Subtree(rankAt(node, 0), positionOf(node), positionOf(end(node, hosts.count())));
  }

  private int hostAt(int node) {
    return (hosts.hostOf(root) + node) % hosts.count();
  }

  private int ranksOn(int node) {
    return hosts.size(hostAt(node));
  }

  private int leaderIndex(int node) {
    return node == 0 ? hosts.indexOf(root) : 0;
  }

  private int rankAt(int node, int local) {
    return hosts.member(hostAt(node), leaderIndex(node) + local);
  }

  private int positionOf(int node) {
    int all = hosts.ranksBefore(hosts.count());
    return node == hosts.count()
        ? all
        : Math.floorMod(hosts.ranksBefore(hostAt(node)) - hosts.ranksBefore(hostAt(0)), all);
  }

  /** The node after a subtree, in a k-nomial tree of this size. */
  private int end(int node, int size) {
    return node == 0 ? size : Math.min(size, node + lowestPlace(node));
  }

  private int parentOf(int node) {
    return node == 0 ? 0 : node - node % (lowestPlace(node) * radix);
  }

  /** The place value of a positive number's lowest digit that is not 0. */
  private int lowestPlace(int node) {
    int place = 1;
    while (node / place % radix == 0) {
      place *= radix;
    }
    return place;
  }
}
