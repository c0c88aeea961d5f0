package mpi;

import io.dogear.messaging.ErrorClass;
import io.dogear.messaging.MpiErrorException;
import io.dogear.messaging.call.CurrentRank;
import io.dogear.messaging.call.Placement;
import io.dogear.messaging.collective.CollectiveKind;
import io.dogear.messaging.collective.construct.Constructions;
import java.nio.Buffer;
import org.jspecify.annotations.Nullable;

/** A communicator within one group. {@link Comm} has the conventions that its methods follow. */
public class Intracomm extends Comm {
  Intracomm() {}

  @Override
  public Intracomm dup() {
    return duplicate(OpenMpi.dup, new Intracomm(), null);
  }

  @Override
  public Intracomm iDup() {
    return startDuplicate(new Intracomm());
  }

  @Override
  public Intracomm dupWithInfo(Info info) {
    return duplicate(OpenMpi.dupWithInfo, new Intracomm(), Info.copyOf(info));
  }

  @Override
  public Intracomm clone() {
    return duplicate(OpenMpi.clone, new Intracomm(), null);
  }

  /**
   * Makes a communicator for each colour, with its ranks in the order of their keys. A rank whose
   * colour is {@link MPI#UNDEFINED} gets a null handle.
   */
  public final Intracomm split(int colour, int key) {
    return Creation.create(OpenMpi.split, this, new Intracomm(), byColour(colour, key));
  }

  /**
   * Makes a communicator for each colour, with its ranks in the order of their keys. A rank whose
   * colour is {@link MPI#UNDEFINED} gets null.
   */
  public final @Nullable Intracomm Split(int colour, int key) {
    return Creation.createOrNull(MpiJava.Split, this, new Intracomm(), byColour(colour, key));
  }

  /**
   * Given {@link #TYPE_SHARED}, makes a communicator for each host, with its ranks in the order of
   * their keys. The communicator keeps its members if a restart moves them to other hosts. Given
   * {@link MPI#UNDEFINED}, returns a null handle.
   */
  public final Intracomm splitType(int splitType, int key, Info info) {
    return Creation.create(OpenMpi.splitType, this, new Intracomm(), byHost(splitType, key));
  }

  /** Makes a subgroup's communicator. All ranks call this, and non-members get a null handle. */
  public final Intracomm create(Group group) {
    return Creation.create(OpenMpi.create, this, new Intracomm(), subgroup(group));
  }

  /** Makes a subgroup's communicator. All ranks call this, and non-members get null. */
  public final @Nullable Intracomm Create(Group group) {
    return Creation.createOrNull(MpiJava.Create, this, new Intracomm(), subgroup(group));
  }

  /** Makes a subgroup's communicator. Only its members call this, all with the same tag. */
  public final Intracomm createGroup(Group group, int tag) {
    return Creation.create(
        OpenMpi.createGroup,
        this,
        new Intracomm(),
        (engine, parent) -> Constructions.createGroup(engine, parent, Group.membersOf(group), tag));
  }

  /** Makes a grid of the first ranks, never reordered. Any other rank gets a null handle. */
  public final CartComm createCart(int[] dims, boolean[] periods, boolean reorder) {
    return Creation.create(
        OpenMpi.createCart, this, new CartComm(), Topologies.grid(dims, periods));
  }

  /** Makes a grid of the first ranks, never reordered. Any other rank gets null. */
  public final @Nullable Cartcomm Create_cart(int[] dims, boolean[] periods, boolean reorder) {
    return Creation.createOrNull(
        MpiJava.Create_cart, this, new Cartcomm(), Topologies.grid(dims, periods));
  }

  /**
   * Makes a graph of the first ranks, never reordered, in which node i's neighbours end at {@code
   * edges[index[i]]}, exclusive. Any other rank gets a null handle.
   */
  public final GraphComm createGraph(int[] index, int[] edges, boolean reorder) {
    return Creation.create(
        OpenMpi.createGraph, this, new GraphComm(), Topologies.graph(index, edges));
  }

  /**
   * Makes a graph of the first ranks, never reordered, in which node i's neighbours end at {@code
   * edges[index[i]]}, exclusive. Any other rank gets null.
   */
  public final @Nullable Graphcomm Create_graph(int[] index, int[] edges, boolean reorder) {
    return Creation.createOrNull(
        MpiJava.Create_graph, this, new Graphcomm(), Topologies.graph(index, edges));
  }

  /** Makes a weighted graph in which sources[i] has edges to the next degrees[i] destinations. */
  public final GraphComm createDistGraph(
      int[] sources, int[] degrees, int[] destinations, int[] weights, Info info, boolean reorder) {
    return Creation.create(
        OpenMpi.createDistGraph,
        this,
        new GraphComm(),
        (engine, parent) ->
            Constructions.distributedGraph(
                engine, parent, sources, degrees, destinations, weights));
  }

  /** Makes a graph in which sources[i] has edges to the next degrees[i] destinations. */
  public final GraphComm createDistGraph(
      int[] sources, int[] degrees, int[] destinations, Info info, boolean reorder) {
    return Creation.create(
        OpenMpi.createDistGraph,
        this,
        new GraphComm(),
        (engine, parent) ->
            Constructions.distributedGraph(engine, parent, sources, degrees, destinations, null));
  }

  /** Makes a weighted graph, for which each rank gives its own incoming and outgoing edges. */
  public final GraphComm createDistGraphAdjacent(
      int[] sources,
      int[] sourceWeights,
      int[] destinations,
      int[] destWeights,
      Info info,
      boolean reorder) {
    return Creation.create(
        OpenMpi.createDistGraphAdjacent,
        this,
        new GraphComm(),
        (engine, parent) ->
            Constructions.adjacentGraph(
                engine, parent, sources, sourceWeights, destinations, destWeights));
  }

  /** Makes an unweighted graph, for which each rank gives its own incoming and outgoing edges. */
  public final GraphComm createDistGraphAdjacent(
      int[] sources, int[] destinations, Info info, boolean reorder) {
    return Creation.create(
        OpenMpi.createDistGraphAdjacent,
        this,
        new GraphComm(),
        (engine, parent) ->
            Constructions.adjacentGraph(engine, parent, sources, null, destinations, null));
  }

  /** Gives rank i the reduction of count items over ranks 0 to i. */
  public final void scan(
      @Nullable Object sendbuf, @Nullable Object recvbuf, int count, Datatype type, Op op) {
    blocking(OpenMpi.scan).reduce(sendbuf, 0, recvbuf, 0, count, type, op).run(CollectiveKind.SCAN);
  }

  /** Starts to give rank i the reduction of count items over ranks 0 to i. */
  public final Request iScan(
      @Nullable Object sendbuf, @Nullable Object recvbuf, int count, Datatype type, Op op) {
    return nonBlocking(OpenMpi.iScan)
        .reduce(sendbuf, 0, recvbuf, 0, count, type, op)
        .start(CollectiveKind.SCAN);
  }

  /** Starts to give rank i the reduction of count items over ranks 0 to i. */
  public final Request iScan(
      @Nullable Buffer sendbuf, @Nullable Buffer recvbuf, int count, Datatype type, Op op) {
    return iScan((Object) sendbuf, recvbuf, count, type, op);
  }

  /** Replaces rank i's count items by their reduction over ranks 0 to i. */
  public final void scan(@Nullable Object buf, int count, Datatype type, Op op) {
    blocking(OpenMpi.scan).reduceInPlace(buf, count, type, op).run(CollectiveKind.SCAN);
  }

  /** Starts to replace rank i's count items by their reduction over ranks 0 to i. */
  public final Request iScan(@Nullable Object buf, int count, Datatype type, Op op) {
    return nonBlocking(OpenMpi.iScan)
        .reduceInPlace(buf, count, type, op)
        .start(CollectiveKind.SCAN);
  }

  /** Starts to replace rank i's count items by their reduction over ranks 0 to i. */
  public final Request iScan(@Nullable Buffer buf, int count, Datatype type, Op op) {
    return iScan((Object) buf, count, type, op);
  }

  /** Gives each rank but the first the reduction of count items over the ranks before. */
  public final void exScan(
      @Nullable Object sendbuf, @Nullable Object recvbuf, int count, Datatype type, Op op) {
    blocking(OpenMpi.exScan)
        .reduce(sendbuf, 0, recvbuf, 0, count, type, op)
        .run(CollectiveKind.EXSCAN);
  }

  /** Starts to give each rank but the first the reduction of count items over the ranks before. */
  public final Request iExScan(
      @Nullable Object sendbuf, @Nullable Object recvbuf, int count, Datatype type, Op op) {
    return nonBlocking(OpenMpi.iExScan)
        .reduce(sendbuf, 0, recvbuf, 0, count, type, op)
        .start(CollectiveKind.EXSCAN);
  }

  /** Starts to give each rank but the first the reduction of count items over the ranks before. */
  public final Request iExScan(
      @Nullable Buffer sendbuf, @Nullable Buffer recvbuf, int count, Datatype type, Op op) {
    return iExScan((Object) sendbuf, recvbuf, count, type, op);
  }

  /** Replaces count items by their reduction over the ranks before, except on rank 0. */
  public final void exScan(@Nullable Object buf, int count, Datatype type, Op op) {
    blocking(OpenMpi.exScan).reduceInPlace(buf, count, type, op).run(CollectiveKind.EXSCAN);
  }

  /** Starts to replace count items by their reduction over the ranks before, except on rank 0. */
  public final Request iExScan(@Nullable Object buf, int count, Datatype type, Op op) {
    return nonBlocking(OpenMpi.iExScan)
        .reduceInPlace(buf, count, type, op)
        .start(CollectiveKind.EXSCAN);
  }

  /** Starts to replace count items by their reduction over the ranks before, except on rank 0. */
  public final Request iExScan(@Nullable Buffer buf, int count, Datatype type, Op op) {
    return iExScan((Object) buf, count, type, op);
  }

  /** Waits until all ranks have called this. */
  public final void Barrier() {
    blocking(MpiJava.Barrier).run(CollectiveKind.BARRIER);
  }

  /** Copies count items, from element offset on, from the root to every other rank. */
  public final void Bcast(@Nullable Object buf, int offset, int count, Datatype type, int root) {
    blocking(MpiJava.Bcast).receive(buf, offset, count, type).run(CollectiveKind.BROADCAST, root);
  }

  /** Collects sendcount items from each rank at the root, in order. Offsets are in elements. */
  public final void Gather(
      @Nullable Object sendbuf,
      int sendoffset,
      int sendcount,
      Datatype sendtype,
      @Nullable Object recvbuf,
      int recvoffset,
      int recvcount,
      Datatype recvtype,
      int root) {
    blocking(MpiJava.Gather)
        .send(sendbuf, sendoffset, sendcount, sendtype)
        .receive(recvbuf, recvoffset, recvcount, recvtype)
        .run(CollectiveKind.GATHER, root);
  }

  /**
   * Collects recvcounts[i] items from rank i at the root. Offsets are in elements. So are
   * displacements, unless MPJ Express could not have made the type, as with a resized one: then
   * they are in extents.
   */
  public final void Gatherv(
      @Nullable Object sendbuf,
      int sendoffset,
      int sendcount,
      Datatype sendtype,
      @Nullable Object recvbuf,
      int recvoffset,
      int[] recvcounts,
      int[] rdispls,
      Datatype recvtype,
      int root) {
    blocking(MpiJava.Gatherv)
        .send(sendbuf, sendoffset, sendcount, sendtype)
        .receive(recvbuf, recvoffset, recvcounts, rdispls, recvtype)
        .run(CollectiveKind.GATHERV, root);
  }

  /** Gives each rank sendcount items from the root, in rank order. Offsets are in elements. */
  public final void Scatter(
      @Nullable Object sendbuf,
      int sendoffset,
      int sendcount,
      Datatype sendtype,
      @Nullable Object recvbuf,
      int recvoffset,
      int recvcount,
      Datatype recvtype,
      int root) {
    blocking(MpiJava.Scatter)
        .send(sendbuf, sendoffset, sendcount, sendtype)
        .receive(recvbuf, recvoffset, recvcount, recvtype)
        .run(CollectiveKind.SCATTER, root);
  }

  /**
   * Gives rank i sendcounts[i] items from the root. Offsets are in elements. So are displacements,
   * unless MPJ Express could not have made the type, as with a resized one: then they are in
   * extents.
   */
  public final void Scatterv(
      @Nullable Object sendbuf,
      int sendoffset,
      int[] sendcounts,
      int[] sdispls,
      Datatype sendtype,
      @Nullable Object recvbuf,
      int recvoffset,
      int recvcount,
      Datatype recvtype,
      int root) {
    blocking(MpiJava.Scatterv)
        .send(sendbuf, sendoffset, sendcounts, sdispls, sendtype)
        .receive(recvbuf, recvoffset, recvcount, recvtype)
        .run(CollectiveKind.SCATTERV, root);
  }

  /** Collects sendcount items from each rank at all ranks, in order. Offsets are in elements. */
  public final void Allgather(
      @Nullable Object sendbuf,
      int sendoffset,
      int sendcount,
      Datatype sendtype,
      @Nullable Object recvbuf,
      int recvoffset,
      int recvcount,
      Datatype recvtype) {
    blocking(MpiJava.Allgather)
        .send(sendbuf, sendoffset, sendcount, sendtype)
        .receive(recvbuf, recvoffset, recvcount, recvtype)
        .run(CollectiveKind.ALLGATHER);
  }

  /**
   * Collects recvcounts[i] items from rank i at all ranks. Offsets are in elements. So are
   * displacements, unless MPJ Express could not have made the type, as with a resized one: then
   * they are in extents.
   */
  public final void Allgatherv(
      @Nullable Object sendbuf,
      int sendoffset,
      int sendcount,
      Datatype sendtype,
      @Nullable Object recvbuf,
      int recvoffset,
      int[] recvcounts,
      int[] rdispls,
      Datatype recvtype) {
    blocking(MpiJava.Allgatherv)
        .send(sendbuf, sendoffset, sendcount, sendtype)
        .receive(recvbuf, recvoffset, recvcounts, rdispls, recvtype)
        .run(CollectiveKind.ALLGATHERV);
  }

  /** Exchanges a block of sendcount items with each rank. Offsets are in elements. */
  public final void Alltoall(
      @Nullable Object sendbuf,
      int sendoffset,
      int sendcount,
      Datatype sendtype,
      @Nullable Object recvbuf,
      int recvoffset,
      int recvcount,
      Datatype recvtype) {
    blocking(MpiJava.Alltoall)
        .send(sendbuf, sendoffset, sendcount, sendtype)
        .receive(recvbuf, recvoffset, recvcount, recvtype)
        .run(CollectiveKind.ALLTOALL);
  }

  /**
   * Exchanges blocks with all ranks, with counts in items. Offsets are in elements. So are
   * displacements, unless MPJ Express could not have made the type, as with a resized one: then
   * they are in extents.
   */
  public final void Alltoallv(
      @Nullable Object sendbuf,
      int sendoffset,
      int[] sendcounts,
      int[] sdispls,
      Datatype sendtype,
      @Nullable Object recvbuf,
      int recvoffset,
      int[] recvcounts,
      int[] rdispls,
      Datatype recvtype) {
    blocking(MpiJava.Alltoallv)
        .send(sendbuf, sendoffset, sendcounts, sdispls, sendtype)
        .receive(recvbuf, recvoffset, recvcounts, rdispls, recvtype)
        .run(CollectiveKind.ALLTOALLV);
  }

  /** Combines count items from each rank, item by item, at the root. Offsets are in elements. */
  public final void Reduce(
      @Nullable Object sendbuf,
      int sendoffset,
      @Nullable Object recvbuf,
      int recvoffset,
      int count,
      Datatype type,
      Op op,
      int root) {
    blocking(MpiJava.Reduce)
        .reduce(sendbuf, sendoffset, recvbuf, recvoffset, count, type, op)
        .run(CollectiveKind.REDUCE, root);
  }

  /** Combines count items from each rank, item by item, at all ranks. Offsets are in elements. */
  public final void Allreduce(
      @Nullable Object sendbuf,
      int sendoffset,
      @Nullable Object recvbuf,
      int recvoffset,
      int count,
      Datatype type,
      Op op) {
    blocking(MpiJava.Allreduce)
        .reduce(sendbuf, sendoffset, recvbuf, recvoffset, count, type, op)
        .run(CollectiveKind.ALLREDUCE);
  }

  /** Combines all ranks' items, and gives rank i counts[i] of them. Offsets are in elements. */
  public final void Reduce_scatter(
      @Nullable Object sendbuf,
      int sendoffset,
      @Nullable Object recvbuf,
      int recvoffset,
      int[] counts,
      Datatype type,
      Op op) {
    blocking(MpiJava.Reduce_scatter)
        .send(sendbuf, sendoffset, 0, type)
        .receive(recvbuf, recvoffset, counts, null, type)
        .with(op, type)
        .run(CollectiveKind.REDUCE_SCATTER);
  }

  /** Gives rank i the reduction of count items over ranks 0 to i. Offsets are in elements. */
  public final void Scan(
      @Nullable Object sendbuf,
      int sendoffset,
      @Nullable Object recvbuf,
      int recvoffset,
      int count,
      Datatype type,
      Op op) {
    blocking(MpiJava.Scan)
        .reduce(sendbuf, sendoffset, recvbuf, recvoffset, count, type, op)
        .run(CollectiveKind.SCAN);
  }

  /** Opens a port at which another group of this job can connect, and returns its name. */
  public static String openPort() {
    return Port.open();
  }

  /** Opens a port for another group of this job, and returns its name. The hints are ignored. */
  public static String openPort(Info info) {
    return openPort();
  }

  /** Closes a port that this rank opened. */
  public static void closePort(String port) {
    Port.close(port);
  }

  /** Waits for a group to connect to a port that the root opened. Only the root needs its name. */
  public final Intercomm accept(String port, int root) {
    return Port.accept(this, port, root);
  }

  /** Waits for a group to connect to a port that the root opened. The hints are ignored. */
  public final Intercomm accept(String port, Info info, int root) {
    return accept(port, root);
  }

  /** Connects to the group that accepts at a port. Only the root needs its name. */
  public final Intercomm connect(String port, int root) {
    return Port.connect(this, port, root);
  }

  /** Connects to the group that accepts at the port that the root names. Hints are ignored. */
  public final Intercomm connect(String port, Info info, int root) {
    return connect(port, root);
  }

  private static Creation.Recipe byColour(int colour, int key) {
    return (engine, parent) -> Constructions.split(engine, parent, colour, key);
  }

  private static Creation.Recipe subgroup(Group group) {
    return (engine, parent) -> Constructions.create(engine, parent, Group.membersOf(group));
  }

  private static Creation.Recipe byHost(int splitType, int key) {
    return (engine, parent) -> {
      Placement placement = CurrentRank.host().placement();
      boolean member = takesPart(splitType);
      return placement.beganOnFirstRelease()
          ? Constructions.splitAlone(engine, parent, member)
          : Constructions.splitByHost(
              engine, parent, member ? placement.host() : MPI.UNDEFINED, key);
    };
  }

  private static boolean takesPart(int splitType) {
    if (splitType != TYPE_SHARED && splitType != MPI.UNDEFINED) {
      throw new MpiErrorException(
          ErrorClass.ARG, splitType + " is not Comm.TYPE_SHARED or MPI.UNDEFINED");
    }
    return splitType == TYPE_SHARED;
  }
}
