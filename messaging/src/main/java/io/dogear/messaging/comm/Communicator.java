package io.dogear.messaging.comm;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.base.record.Stateful;
import io.dogear.messaging.MessageContext;
import io.dogear.messaging.ReservedContext;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * One rank's view of a communicator.
 *
 * <p>Its context is a hash of how it was made, so ranks need not agree on one by messages, and it
 * is the same in every run. See {@link MessageContext}.
 */
public final class Communicator implements Stateful {
  private final AlgorithmVersion algorithms;
  private MessageContext context;
  private MessageContext collectiveContext;
  private int rank;
  private RankGroup group;
  private @Nullable RankGroup remote;
  private @Nullable Topology topology;
  private long collectives;

  /** Counted apart, so that a new context does not depend on what else the parent was used for. */
  private long constructions;

  /** How often each subset has made a communicator without the other ranks, by its hash. */
  private @Nullable Map<Long, Long> subsets;

  /** The placement that {@link #hosts} was last asked for, and the answer. Neither is saved. */
  private int @Nullable [] placement;

  private @Nullable RanksByHost hosts;

  Communicator() {
    this(AlgorithmVersion.SECOND, 0, RankGroup.of(0), 0, null, null);
  }

  /** The blank for a record of the first version. */
  static Communicator ofFirstKind() {
    return new Communicator(AlgorithmVersion.FIRST, 0, RankGroup.of(0), 0, null, null);
  }

  /**
   * A communicator in which this process has the given rank.
   *
   * @param hash of how it was made, and the same on all its ranks
   */
  public Communicator(
      AlgorithmVersion algorithms,
      long hash,
      RankGroup group,
      int rank,
      @Nullable RankGroup remote,
      @Nullable Topology topology) {
    this.algorithms = algorithms;
    this.context = MessageContext.fromHash(hash);
    this.collectiveContext = context.collective();
    this.group = group;
    this.rank = rank;
    this.remote = remote;
    this.topology = topology;
  }

  /** The world of a new job. */
  public static Communicator world(int rank, int size) {
    return world(AlgorithmVersion.LATEST, rank, size);
  }

  public static Communicator world(AlgorithmVersion algorithms, int rank, int size) {
    long id = ReservedContext.WORLD.context().id();
    return new Communicator(algorithms, id, RankGroup.range(size), rank, null, null);
  }

  /** The communicator of one rank of a new job. */
  public static Communicator self(int worldRank) {
    return self(AlgorithmVersion.LATEST, worldRank);
  }

  public static Communicator self(AlgorithmVersion algorithms, int worldRank) {
    long id = ReservedContext.SELF.context().id();
    return new Communicator(algorithms, id, RankGroup.of(worldRank), 0, null, null);
  }

  /**
   * An intracommunicator for Dogear's own rare collectives, in which this process has the given
   * rank. Its context and its algorithms are the same in every job.
   */
  public static Communicator reserved(ReservedContext reserved, RankGroup group, int rank) {
    return new Communicator(
        AlgorithmVersion.FIRST, reserved.context().id(), group, rank, null, null);
  }

  /** A communicator that is made from this one, and so has the same algorithms. */
  public Communicator derive(
      long hash,
      RankGroup group,
      int rank,
      @Nullable RankGroup remote,
      @Nullable Topology topology) {
    return new Communicator(algorithms, hash, group, rank, remote, topology);
  }

  public AlgorithmVersion algorithms() {
    return algorithms;
  }

  /** The local group by hosts, as this communicator's algorithms see it under a placement. */
  @SuppressWarnings("ReferenceEquality") // A history gives the same array for each placement.
  public RanksByHost hosts(int[] labels) {
    if (hosts == null || placement != labels) {
      placement = labels;
      hosts =
          algorithms == AlgorithmVersion.FIRST
              ? RanksByHost.oneHost(size())
              : RanksByHost.of(group, labels);
    }
    return hosts;
  }

  public MessageContext context() {
    return context;
  }

  public MessageContext collectiveContext() {
    return collectiveContext;
  }

  /** This process's rank in the local group. */
  public int rank() {
    return rank;
  }

  /** This process's rank in the world. */
  public int worldRank() {
    return group.worldRank(rank);
  }

  /** The size of the local group. */
  public int size() {
    return group.size();
  }

  public RankGroup group() {
    return group;
  }

  public boolean isInter() {
    return remote != null;
  }

  /** The group that sources and destinations are ranks of. */
  public RankGroup peers() {
    return remote == null ? group : remote;
  }

  /** The topology, if it was made with one. */
  public @Nullable Topology topology() {
    return topology;
  }

  /** Numbers the next collective or construction, which all ranks start in the same order. */
  public long nextCollective() {
    return collectives++;
  }

  /**
   * Sets the next collective's number aside. The result is an intracommunicator of {@link
   * #everyone}, good for that one collective.
   */
  public Communicator reserve() {
    RankGroup all = everyone();
    Communicator view = derive(context.id(), all, all.rankOf(worldRank()), null, null);
    view.collectives = nextCollective();
    view.constructions = constructions++;
    return view;
  }

  /** Numbers the next construction, and returns a hash from which to derive its context. */
  public long seed() {
    return ContextHash.mix(context.id(), constructions++);
  }

  /** How many collectives and constructions this rank has started. */
  public long collectives() {
    return collectives;
  }

  /** Numbers collectives on from where an earlier run of the job left off. */
  public void continueAt(long startedCollectives) {
    collectives = startedCollectives;
  }

  /** A hash of its context and its ranks, which the same construction gives in every run. */
  public long identity() {
    return ContextHash.mix(ContextHash.mix(context.id(), group.members()), peers().members());
  }

  /** Numbers the next construction that only the subset with this hash takes part in. */
  public long nextAmong(long subset) {
    if (subsets == null) {
      subsets = new TreeMap<>();
    }
    return subsets.merge(subset, 1L, Long::sum);
  }

  /** Both groups as one, in an order on which they agree. */
  public RankGroup everyone() {
    if (remote == null) {
      return group;
    }
    return group.worldRank(0) < remote.worldRank(0) ? group.union(remote) : remote.union(group);
  }

  public GroupComparison compare(Communicator other) {
    if (context.equals(other.context)) {
      return GroupComparison.IDENTICAL;
    }
    List<GroupComparison> groups =
        List.of(group.compare(other.group), peers().compare(other.peers()));
    return Collections.max(List.of(GroupComparison.CONGRUENT, Collections.max(groups)));
  }

  @Override
  public String recordKind() {
    return algorithms.recordKind("communicator");
  }

  @Override
  public void saveRecord(RecordWriter out) {
    out.writeLong(context.id());
    out.writeInt(rank);
    out.writeReference(group, "group");
    out.writeReference(remote, "remote group");
    out.writeReference(topology, "topology");
    out.writeLong(collectives);
    out.writeLong(constructions);
    Map<Long, Long> made = subsets == null ? Map.of() : subsets;
    out.writeInt(made.size());
    for (Map.Entry<Long, Long> subset : made.entrySet()) {
      out.writeLong(subset.getKey());
      out.writeLong(subset.getValue());
    }
  }

  @Override
  public void loadRecord(RecordReader in) {
    context = new MessageContext(in.readLong());
    collectiveContext = context.collective();
    rank = in.readInt();
    group = in.read(RankGroup.class);
    remote = in.readNullable(RankGroup.class);
    topology = in.readNullable(Topology.class);
    collectives = in.readLong();
    constructions = in.readLong();
    subsets = new TreeMap<>();
    for (int left = in.readCount(); left > 0; left--) {
      subsets.put(in.readLong(), in.readLong());
    }
  }
}
