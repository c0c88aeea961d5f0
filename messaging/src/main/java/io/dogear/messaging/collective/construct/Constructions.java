package io.dogear.messaging.collective.construct;

import io.dogear.messaging.ErrorClass;
import io.dogear.messaging.MpiErrorException;
import io.dogear.messaging.comm.CartesianTopology;
import io.dogear.messaging.comm.Communicator;
import io.dogear.messaging.comm.ContextHash;
import io.dogear.messaging.comm.DistGraphTopology;
import io.dogear.messaging.comm.GraphTopology;
import io.dogear.messaging.comm.RankGroup;
import io.dogear.messaging.comm.Topology;
import io.dogear.messaging.engine.Engine;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Starts each way of making a communicator. Bad arguments are thrown before anything is sent. */
public final class Constructions {
  // What ranks must agree that they are doing. These travel in call signatures, so they are stored.
  private static final long DUP = 1;
  private static final long SPLIT = 2;
  private static final long SHARED = 3;
  private static final long CREATE = 4;
  private static final long MERGE = 5;
  private static final long CARTESIAN = 6;
  private static final long SUBGRID = 7;
  private static final long GRAPH = 8;
  private static final long ADJACENT = 9;
  private static final long LEADERS = 10;

  private Constructions() {}

  /** A copy with a new context. The result is there from the start. */
  public static Construction dup(Engine engine, Communicator comm) {
    RankGroup remote = comm.isInter() ? comm.peers() : null;
    Communicator copy =
        comm.derive(comm.seed(), comm.group(), comm.rank(), remote, comm.topology());
    return new LocalConstruction().start(engine, comm, DUP, copy);
  }

  /** The ranks of this colour, by key and then by rank. */
  public static Construction split(Engine engine, Communicator comm, int colour, int key) {
    RankGroup remote = comm.isInter() ? comm.peers() : RankGroup.empty();
    return new SplitConstruction().start(engine, comm.reserve(), remote, SPLIT, colour, key);
  }

  /** The ranks that give this host, by key and then by rank. */
  public static Construction splitByHost(Engine engine, Communicator comm, int host, int key) {
    requireIntra(comm);
    return new SplitConstruction()
        .start(engine, comm.reserve(), RankGroup.empty(), SHARED, host, key);
  }

  /** This rank alone, which is how Dogear's first release split by host. */
  public static Construction splitAlone(Engine engine, Communicator comm, boolean member) {
    requireIntra(comm);
    return subset(
        engine, comm, SHARED, member ? RankGroup.of(engine.rank()) : RankGroup.empty(), null);
  }

  /** The communicator of a subgroup, which all ranks of the parent help to make. */
  public static Construction create(Engine engine, Communicator comm, RankGroup group) {
    requireWithin(comm, group);
    if (comm.isInter()) {
      int rank = group.rankOf(engine.rank());
      int colour = rank == RankGroup.UNDEFINED ? rank : 0;
      return new SplitConstruction()
          .start(engine, comm.reserve(), comm.peers(), CREATE, colour, rank);
    }
    return subset(engine, comm, CREATE, group, null);
  }

  /** The communicator of a subgroup, which only its members make. */
  public static Construction createGroup(
      Engine engine, Communicator comm, RankGroup group, int tag) {
    requireIntra(comm);
    requireWithin(comm, group);
    int rank = group.rankOf(engine.rank());
    if (rank == RankGroup.UNDEFINED) {
      return new LocalConstruction().started(engine);
    }
    long hash = seedAmong(comm, ContextHash.mix(ContextHash.mix(CREATE, tag), group.members()));
    Communicator made = comm.derive(hash, group, rank, null, null);
    return new LocalConstruction().start(engine, made, CREATE, made);
  }

  /** An intercommunicator. Only the leader needs {@code peer}, in which it finds the other one. */
  public static Construction intercomm(
      Engine engine,
      Communicator local,
      int localLeader,
      @Nullable Communicator peer,
      int remoteLeader,
      int tag) {
    requireIntra(local);
    RankGroup.checkRank(localLeader, local.size());
    Communicator leaders = null;
    if (local.rank() == localLeader) {
      if (peer == null) {
        throw new MpiErrorException(ErrorClass.COMM, "the local leader needs a peer communicator");
      }
      int self = engine.rank();
      int other = peer.peers().worldRank(remoteLeader);
      if (local.group().rankOf(other) != RankGroup.UNDEFINED) {
        throw IntercommConstruction.overlap();
      }
      int[] pair = {tag, Math.min(self, other), Math.max(self, other)};
      long hash = seedAmong(peer, ContextHash.mix(LEADERS, pair));
      leaders = peer.derive(hash, RankGroup.of(self), 0, RankGroup.of(other), null);
    }
    return new IntercommConstruction().start(engine, local.reserve(), localLeader, leaders);
  }

  /** Both groups of an intercommunicator as one, the high group last. */
  public static Construction merge(Engine engine, Communicator comm, boolean high) {
    if (!comm.isInter()) {
      throw new MpiErrorException(ErrorClass.COMM, "only an intercommunicator can be merged");
    }
    return new SplitConstruction()
        .start(engine, comm.reserve(), RankGroup.empty(), MERGE, 0, high ? 1 : 0);
  }

  /** The first ranks, as a grid. */
  public static Construction cartesian(Engine engine, Communicator comm, CartesianTopology grid) {
    RankGroup members = first(comm, grid.size(), grid.map(comm));
    return subset(engine, comm, ContextHash.mix(CARTESIAN, grid.hash()), members, grid);
  }

  /** The part of a grid that has this rank in it and the kept dimensions. */
  public static Construction subgrid(Engine engine, Communicator comm, boolean[] keep) {
    if (!(comm.topology() instanceof CartesianTopology grid)) {
      throw new MpiErrorException(ErrorClass.TOPOLOGY, "this communicator is not a Cartesian grid");
    }
    RankGroup members = comm.group().include(grid.subgridRanks(comm.rank(), keep));
    long agreed =
        ContextHash.mix(SUBGRID, Arrays.hashCode(Arrays.copyOf(keep, grid.dims().length)));
    return subset(engine, comm, agreed, members, grid.subgrid(keep));
  }

  /** The first ranks, as the nodes of a graph. */
  public static Construction graph(Engine engine, Communicator comm, GraphTopology graph) {
    RankGroup members = first(comm, graph.size(), graph.map(comm));
    return subset(engine, comm, ContextHash.mix(GRAPH, graph.hash()), members, graph);
  }

  /** A distributed graph, of which each rank names its own edges. Null weights mean none. */
  public static Construction adjacentGraph(
      Engine engine,
      Communicator comm,
      int[] sources,
      int @Nullable [] sourceWeights,
      int[] destinations,
      int @Nullable [] destinationWeights) {
    requireNodes(comm, sources);
    requireNodes(comm, destinations);
    Topology graph =
        new DistGraphTopology(sources, sourceWeights, destinations, destinationWeights);
    return subset(engine, comm, ADJACENT, comm.group(), graph);
  }

  /** A distributed graph, of which any rank names any edges: {@code degrees[i]} for each source. */
  public static Construction distributedGraph(
      Engine engine,
      Communicator comm,
      int[] sources,
      int[] degrees,
      int[] destinations,
      int @Nullable [] weights) {
    if (degrees.length < sources.length
        || Arrays.stream(degrees, 0, sources.length).anyMatch(degree -> degree < 0)
        || Arrays.stream(degrees, 0, sources.length).asLongStream().sum() > destinations.length) {
      throw new MpiErrorException(
          ErrorClass.ARG, "each source needs a degree of 0 or more, and that many destinations");
    }
    int[] from =
        IntStream.range(0, sources.length)
            .flatMap(i -> IntStream.range(0, degrees[i]).map(edge -> sources[i]))
            .toArray();
    int[] to = Arrays.copyOf(destinations, from.length);
    requireNodes(comm, sources);
    requireNodes(comm, to);
    return new DistGraphConstruction().start(engine, comm, from, to, weights);
  }

  private static Construction subset(
      Engine engine,
      Communicator comm,
      long agreed,
      RankGroup members,
      @Nullable Topology topology) {
    int rank = members.rankOf(engine.rank());
    long hash = ContextHash.mix(comm.seed(), members.members());
    Communicator made =
        rank == RankGroup.UNDEFINED ? null : comm.derive(hash, members, rank, null, topology);
    return new LocalConstruction().start(engine, comm, agreed, made);
  }

  private static RankGroup first(Communicator comm, int count, int mapped) {
    requireIntra(comm);
    return mapped == RankGroup.UNDEFINED
        ? RankGroup.empty()
        : comm.group().include(IntStream.range(0, count).toArray());
  }

  private static long seedAmong(Communicator comm, long subset) {
    return ContextHash.mix(ContextHash.mix(comm.context().id(), subset), comm.nextAmong(subset));
  }

  private static void requireIntra(Communicator comm) {
    if (comm.isInter()) {
      throw new MpiErrorException(
          ErrorClass.COMM, "this call is not defined on an intercommunicator");
    }
  }

  private static void requireWithin(Communicator comm, RankGroup group) {
    RankGroup strangers = group.difference(comm.group());
    if (strangers.size() > 0) {
      throw new MpiErrorException(
          ErrorClass.GROUP,
          "the group has world rank " + strangers.worldRank(0) + ", which the communicator lacks");
    }
  }

  private static void requireNodes(Communicator comm, int[] nodes) {
    requireIntra(comm);
    for (int node : nodes) {
      RankGroup.checkRank(node, comm.size());
    }
  }
}
