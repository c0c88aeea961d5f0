package io.dogear.messaging.collective.algorithm;

import io.dogear.messaging.collective.schedule.BufferSlice;
import io.dogear.messaging.collective.schedule.ScheduleBuilder;
import io.dogear.messaging.comm.AlgorithmVersion;
import io.dogear.messaging.comm.RanksByHost;

/**
 * The choices of the {@linkplain AlgorithmVersion#SECOND second version}. Between hosts they send
 * few messages, and each byte seldom. Among a few ranks of one host they take few rounds, since a
 * round costs each rank a turn on a core if the ranks outnumber the cores. Two ranks, and many
 * ranks on one host, mostly keep the first version's algorithms.
 */
final class HostAwareChoice extends AlgorithmChoice {
  /** Up to this many ranks of one host all send to each other. */
  private static final int VERY_FEW = 4;

  /** Up to this many ranks all talk to one of them. It is also the radix of the shallow trees. */
  private static final int FEW = 8;

  /** The limits of the data and the ranks for which one rank handles the blocks of all. */
  private static final long GATHERED_BYTES = 16 * KIB;

  private static final int GATHERED_RANKS = 256;

  /**
   * The ranks of a chain or a tree work on different segments at once, so these are short. They are
   * too long to be sent eagerly, or a rank that ran ahead would fill its receiver's heap.
   */
  private static final long CHAIN_SEGMENT_BYTES = 512 * KIB;

  /** A segment this short is still in the core's own cache when its result is sent on. */
  private static final long CACHED_SEGMENT_BYTES = 256 * KIB;

  HostAwareChoice(Tuning tuning) {
    super(tuning);
  }

  private static boolean spansHosts(ScheduleBuilder plan) {
    return plan.hosts().count() > 1 && plan.size() > 2;
  }

  private static boolean hasAtMost(int ranks, ScheduleBuilder plan) {
    return plan.hosts().count() == 1 && plan.size() > 2 && plan.size() <= ranks;
  }

  private static SpanningTree shallowTree(ScheduleBuilder plan, int root) {
    return SpanningTree.of(plan, root, FEW);
  }

  /** Objects are never small, as their number does not show their size. */
  private boolean isSmall(BufferSlice data, boolean bySize) {
    return !data.type().holdsObjects() && !tuning.savesBytes(!bySize);
  }

  private boolean isGathered(ScheduleBuilder plan, BufferSlice vector) {
    return isSmall(
        vector, plan.size() <= GATHERED_RANKS && vector.bytes() * plan.size() <= GATHERED_BYTES);
  }

  /** Whether a vector is worth cutting into a piece for each rank. */
  private boolean isLong(ScheduleBuilder plan, BufferSlice vector) {
    return plan.isDivisible()
        && tuning.savesBytes(vector.bytes() >= Math.max(64, 4L * plan.size()) * KIB);
  }

  /** Whether each host's ranks make up one operand of the fixed expression. */
  private static boolean followsHosts(ScheduleBuilder plan) {
    RanksByHost hosts = plan.hosts();
    PowerOfTwoFold fold = new PowerOfTwoFold(plan, 0);
    for (int host = 0; host < hosts.count(); host++) {
      int first = hosts.member(host, 0);
      int end = first + hosts.size(host);
      if (hosts.member(host, hosts.size(host) - 1) != end - 1 || !fold.isOperand(first, end)) {
        return false;
      }
    }
    return true;
  }

  @Override
  public void barrier(ScheduleBuilder plan) {
    BufferSlice[] empty = BufferSlice.NOTHING.split(new long[Math.min(VERY_FEW, plan.size()) + 1]);
    if (hasAtMost(VERY_FEW, plan)) {
      DirectAllgather.append(plan, BufferSlice.NOTHING, empty);
    } else if (spansHosts(plan) || hasAtMost(FEW, plan)) {
      SpanningTree tree = shallowTree(plan, 0);
      TreeGather.ascend(plan, tree, BufferSlice.NOTHING, position -> 0);
      TreeBroadcast.append(plan, tree, BufferSlice.NOTHING);
    } else {
      super.barrier(plan);
    }
  }

  @Override
  public boolean splitsBroadcast(ScheduleBuilder plan, BufferSlice data) {
    return tuning.savesBytes(plan.size() >= FEW && data.bytes() >= 512 * KIB)
        && !data.type().holdsObjects();
  }

  @Override
  public void broadcast(ScheduleBuilder plan, BufferSlice data, int root) {
    RanksByHost hosts = plan.hosts();
    int home = hosts.hostOf(plan.rank());
    int origin = hosts.hostOf(root);
    int leader = home == origin ? hosts.indexOf(root) : 0;
    if (hosts.count() == 1) {
      broadcastAmongEquals(plan, data, root);
      return;
    }
    if (hosts.indexOf(plan.rank()) == leader) {
      broadcastAmongEquals(
          plan.among(hosts.count(), host -> host == origin ? root : hosts.member(host, 0)),
          data,
          origin);
    }
    broadcastAmongEquals(plan.among(hosts.size(home), i -> hosts.member(home, i)), data, leader);
  }

  private void broadcastAmongEquals(ScheduleBuilder plan, BufferSlice data, int root) {
    if (plan.size() > FEW && super.splitsBroadcast(plan, data)) {
      ScatterRingBroadcast.append(plan, data, root);
    } else {
      TreeBroadcast.append(plan, SpanningTree.of(plan, root, 2), data);
    }
  }

  /** Whether the blocks of a host are worth packing into one message. */
  private boolean packsBlocks(ScheduleBuilder plan, BufferSlice block, long mostBytes) {
    return spansHosts(plan) && isSmall(block, block.bytes() <= mostBytes);
  }

  @Override
  public void gather(ScheduleBuilder plan, BufferSlice own, BufferSlice[] blocks, int root) {
    if (packsBlocks(plan, own, KIB)) {
      TreeGather.append(plan, shallowTree(plan, root), own, blocks);
    } else {
      super.gather(plan, own, blocks, root);
    }
  }

  @Override
  public void scatter(ScheduleBuilder plan, BufferSlice[] blocks, BufferSlice own, int root) {
    if (packsBlocks(plan, own, KIB)) {
      TreeScatter.append(plan, shallowTree(plan, root), blocks, own, at -> at * own.bytes());
    } else {
      super.scatter(plan, blocks, own, root);
    }
  }

  @Override
  public void alltoall(ScheduleBuilder plan, BufferSlice[] from, BufferSlice[] to) {
    // A rank sends a message for each host, and an agent copies the square of a host's ranks.
    RanksByHost hosts = plan.hosts();
    boolean suits = hosts.count() < plan.size() && hosts.count() <= 64 && hosts.largestSize() <= 32;
    if (suits && packsBlocks(plan, to[0], 256)) {
      HostAlltoall.append(plan, from, to);
    } else {
      super.alltoall(plan, from, to);
    }
  }

  @Override
  public void allgather(ScheduleBuilder plan, BufferSlice own, BufferSlice[] blocks) {
    long bytes = BufferSlice.offsets(blocks)[blocks.length];
    boolean few = hasAtMost(FEW, plan);
    if (!hasAtMost(VERY_FEW, plan)
        && (few || spansHosts(plan))
        && isSmall(own, bytes <= KIB * plan.size())) {
      TreeAllgather.append(plan, shallowTree(plan, 0), own, blocks);
    } else if (few || (spansHosts(plan) && plan.hosts().count() < plan.size())) {
      DirectAllgather.append(plan, own, blocks);
    } else {
      super.allgather(plan, own, blocks);
    }
  }

  @Override
  public void reduce(ScheduleBuilder plan, BufferSlice input, BufferSlice output, int root) {
    if (spansHosts(plan) && isGathered(plan, input) && !followsHosts(plan)) {
      GatheredReduce.atRoot(plan, shallowTree(plan, root), input, output);
    } else if (plan.size() > FEW && (!spansHosts(plan) || isLong(plan, input))) {
      super.reduce(plan, input, output, root);
    } else {
      inSegments(
          plan,
          CHAIN_SEGMENT_BYTES,
          input,
          output,
          (in, out) -> TreeReduce.append(plan, in, out, root));
    }
  }

  @Override
  public void allreduce(ScheduleBuilder plan, BufferSlice input, BufferSlice output) {
    if (hasAtMost(VERY_FEW, plan) && isGathered(plan, input)) {
      GatheredReduce.everywhere(plan, input, output);
    } else if (hasAtMost(FEW, plan) && isGathered(plan, input)) {
      GatheredReduce.atRoot(plan, shallowTree(plan, 0), input, output);
      TreeBroadcast.append(plan, shallowTree(plan, 0), output);
    } else if (spansHosts(plan) && !isLong(plan, input)) {
      reduce(plan, input, output, 0);
      int radix = isGathered(plan, input) ? FEW : 2;
      TreeBroadcast.append(plan, SpanningTree.of(plan, 0, radix), output);
    } else if (spansHosts(plan) && !followsHosts(plan)) {
      inSegments(
          plan,
          SEGMENT_BYTES,
          input,
          output,
          (in, out) -> HalvingAllreduce.appendByHosts(plan, in, out));
    } else if (plan.hosts().count() == 1 && plan.size() <= VERY_FEW && isLong(plan, input)) {
      inSegments(
          plan,
          CACHED_SEGMENT_BYTES,
          input,
          output,
          (in, out) -> HalvingAllreduce.append(plan, in, out));
    } else {
      super.allreduce(plan, input, output);
    }
  }

  @Override
  public void reduceScatter(
      ScheduleBuilder plan, BufferSlice input, long[] offsets, BufferSlice output) {
    if (hasAtMost(FEW, plan) && isGathered(plan, input)) {
      BufferSlice whole = plan.scratch(input);
      allreduce(plan, input, whole);
      plan.copy(whole.split(offsets)[plan.rank()], output);
    } else if (spansHosts(plan) && isSmall(input, !isLong(plan, input))) {
      BufferSlice whole = plan.rank() == 0 ? plan.scratch(input) : BufferSlice.NOTHING;
      reduce(plan, input, whole, 0);
      SpanningTree tree = shallowTree(plan, 0);
      BufferSlice[] blocks = whole.split(offsets);
      long[] at = BufferSlice.offsets(tree.inOrder(blocks));
      TreeScatter.append(plan, tree, blocks, output, position -> at[position]);
    } else {
      super.reduceScatter(plan, input, offsets, output);
    }
  }

  @Override
  public void scan(ScheduleBuilder plan, BufferSlice input, BufferSlice output, boolean inclusive) {
    inSegments(
        plan,
        CHAIN_SEGMENT_BYTES,
        input,
        output,
        (in, out) -> ChainScan.append(plan, in, out, inclusive));
  }
}
