package mpi;

import io.dogear.messaging.ErrorClass;
import io.dogear.messaging.MpiErrorException;
import io.dogear.messaging.collective.CollectiveKind;
import io.dogear.messaging.collective.construct.Constructions;
import java.nio.Buffer;
import org.jspecify.annotations.Nullable;

/** A communicator within one group. */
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
   * Divides the ranks by colour, and orders them by key. {@link MPI#UNDEFINED} leaves a rank out.
   */
  public final Intracomm split(int colour, int key) {
    return Creation.create(OpenMpi.split, this, new Intracomm(), byColour(colour, key));
  }

  /** The same, in mpiJava's dialect. A rank that is left out gets null. */
  public final @Nullable Intracomm Split(int colour, int key) {
    return Creation.createOrNull(MpiJava.Split, this, new Intracomm(), byColour(colour, key));
  }

  /**
   * Given {@link #TYPE_SHARED}, this rank alone, as a restart may move any other to another host.
   * {@link MPI#UNDEFINED} leaves a rank out.
   */
  public final Intracomm splitType(int splitType, int key, Info info) {
    return Creation.create(
        OpenMpi.splitType,
        this,
        new Intracomm(),
        (engine, parent) -> Constructions.splitShared(engine, parent, takesPart(splitType)));
  }

  /** The communicator of a subgroup. All ranks call this. */
  public final Intracomm create(Group group) {
    return Creation.create(OpenMpi.create, this, new Intracomm(), subgroup(group));
  }

  /** The same, in mpiJava's dialect. A rank that is left out gets null. */
  public final @Nullable Intracomm Create(Group group) {
    return Creation.createOrNull(MpiJava.Create, this, new Intracomm(), subgroup(group));
  }

  /** The communicator of a subgroup. Only its members call this. */
  public final Intracomm createGroup(Group group, int tag) {
    return Creation.create(
        OpenMpi.createGroup,
        this,
        new Intracomm(),
        (engine, parent) -> Constructions.createGroup(engine, parent, Group.membersOf(group), tag));
  }

  /** A grid of the first ranks, which keep their numbers. */
  public final CartComm createCart(int[] dims, boolean[] periods, boolean reorder) {
    return Creation.create(
        OpenMpi.createCart, this, new CartComm(), Topologies.grid(dims, periods));
  }

  /** The same, in mpiJava's dialect. A rank that is left out gets null. */
  public final @Nullable Cartcomm Create_cart(int[] dims, boolean[] periods, boolean reorder) {
    return Creation.createOrNull(
        MpiJava.Create_cart, this, new Cartcomm(), Topologies.grid(dims, periods));
  }

  /** A graph of the first ranks, which keep their numbers. */
  public final GraphComm createGraph(int[] index, int[] edges, boolean reorder) {
    return Creation.create(
        OpenMpi.createGraph, this, new GraphComm(), Topologies.graph(index, edges));
  }

  /** The same, in mpiJava's dialect. A rank that is left out gets null. */
  public final @Nullable Graphcomm Create_graph(int[] index, int[] edges, boolean reorder) {
    return Creation.createOrNull(
        MpiJava.Create_graph, this, new Graphcomm(), Topologies.graph(index, edges));
  }

  /** A weighted graph, of whose edges any rank may give any. */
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

  /** The same, without weights. */
  public final GraphComm createDistGraph(
      int[] sources, int[] degrees, int[] destinations, Info info, boolean reorder) {
    return Creation.create(
        OpenMpi.createDistGraph,
        this,
        new GraphComm(),
        (engine, parent) ->
            Constructions.distributedGraph(engine, parent, sources, degrees, destinations, null));
  }

  /** A weighted graph, of whose edges each rank gives its own. */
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

  /** The same, without weights. */
  public final GraphComm createDistGraphAdjacent(
      int[] sources, int[] destinations, Info info, boolean reorder) {
    return Creation.create(
        OpenMpi.createDistGraphAdjacent,
        this,
        new GraphComm(),
        (engine, parent) ->
            Constructions.adjacentGraph(engine, parent, sources, null, destinations, null));
  }

  /** Gives each rank the reduction of the ranks up to itself. */
  public final void scan(
      @Nullable Object sendbuf, @Nullable Object recvbuf, int count, Datatype type, Op op) {
    blocking(OpenMpi.scan).reduce(sendbuf, 0, recvbuf, 0, count, type, op).run(CollectiveKind.SCAN);
  }

  /** Starts {@code scan} with the same arguments. */
  public final Request iScan(
      @Nullable Object sendbuf, @Nullable Object recvbuf, int count, Datatype type, Op op) {
    return nonBlocking(OpenMpi.iScan)
        .reduce(sendbuf, 0, recvbuf, 0, count, type, op)
        .start(CollectiveKind.SCAN);
  }

  /** The same, with Open MPI's signature. */
  public final Request iScan(
      @Nullable Buffer sendbuf, @Nullable Buffer recvbuf, int count, Datatype type, Op op) {
    return iScan((Object) sendbuf, recvbuf, count, type, op);
  }

  /** Scans in place. */
  public final void scan(@Nullable Object buf, int count, Datatype type, Op op) {
    blocking(OpenMpi.scan).reduceInPlace(buf, count, type, op).run(CollectiveKind.SCAN);
  }

  /** Starts {@code scan} with the same arguments. */
  public final Request iScan(@Nullable Object buf, int count, Datatype type, Op op) {
    return nonBlocking(OpenMpi.iScan)
        .reduceInPlace(buf, count, type, op)
        .start(CollectiveKind.SCAN);
  }

  /** The same, with Open MPI's signature. */
  public final Request iScan(@Nullable Buffer buf, int count, Datatype type, Op op) {
    return iScan((Object) buf, count, type, op);
  }

  /** Gives each rank but the first the reduction of the ranks before it. */
  public final void exScan(
      @Nullable Object sendbuf, @Nullable Object recvbuf, int count, Datatype type, Op op) {
    blocking(OpenMpi.exScan)
        .reduce(sendbuf, 0, recvbuf, 0, count, type, op)
        .run(CollectiveKind.EXSCAN);
  }

  /** Starts {@code exScan} with the same arguments. */
  public final Request iExScan(
      @Nullable Object sendbuf, @Nullable Object recvbuf, int count, Datatype type, Op op) {
    return nonBlocking(OpenMpi.iExScan)
        .reduce(sendbuf, 0, recvbuf, 0, count, type, op)
        .start(CollectiveKind.EXSCAN);
  }

  /** The same, with Open MPI's signature. */
  public final Request iExScan(
      @Nullable Buffer sendbuf, @Nullable Buffer recvbuf, int count, Datatype type, Op op) {
    return iExScan((Object) sendbuf, recvbuf, count, type, op);
  }

  /** Scans exclusively, in place. */
  public final void exScan(@Nullable Object buf, int count, Datatype type, Op op) {
    blocking(OpenMpi.exScan).reduceInPlace(buf, count, type, op).run(CollectiveKind.EXSCAN);
  }

  /** Starts {@code exScan} with the same arguments. */
  public final Request iExScan(@Nullable Object buf, int count, Datatype type, Op op) {
    return nonBlocking(OpenMpi.iExScan)
        .reduceInPlace(buf, count, type, op)
        .start(CollectiveKind.EXSCAN);
  }

  /** The same, with Open MPI's signature. */
  public final Request iExScan(@Nullable Buffer buf, int count, Datatype type, Op op) {
    return iExScan((Object) buf, count, type, op);
  }

  /** {@code barrier} in mpiJava's dialect. */
  public final void Barrier() {
    blocking(MpiJava.Barrier).run(CollectiveKind.BARRIER);
  }

  /** {@code bcast} in mpiJava's dialect. */
  public final void Bcast(@Nullable Object buf, int offset, int count, Datatype type, int root) {
    blocking(MpiJava.Bcast).receive(buf, offset, count, type).run(CollectiveKind.BROADCAST, root);
  }

  /** {@code gather} in mpiJava's dialect. */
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
   * {@code gatherv} in mpiJava's dialect. Displacements count elements, or extents of a type that
   * MPJ Express cannot make.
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

  /** {@code scatter} in mpiJava's dialect. */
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
   * {@code scatterv} in mpiJava's dialect. Displacements count elements, or extents of a type that
   * MPJ Express cannot make.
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

  /** {@code allGather} in mpiJava's dialect. */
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
   * {@code allGatherv} in mpiJava's dialect. Displacements count elements, or extents of a type
   * that MPJ Express cannot make.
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

  /** {@code allToAll} in mpiJava's dialect. */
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
   * {@code allToAllv} in mpiJava's dialect. Displacements count elements, or extents of a type that
   * MPJ Express cannot make.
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

  /** {@code reduce} in mpiJava's dialect. */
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

  /** {@code allReduce} in mpiJava's dialect. */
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

  /** {@code reduceScatter} in mpiJava's dialect. */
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

  /** {@code scan} in mpiJava's dialect. */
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

  /** Opens a port, at which another group of this job can connect to this rank's. */
  public static String openPort() {
    return Port.open();
  }

  /** The same, with hints. */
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

  /** The same, with hints. */
  public final Intercomm accept(String port, Info info, int root) {
    return accept(port, root);
  }

  /** Connects to the group that accepts at a port. Only the root needs its name. */
  public final Intercomm connect(String port, int root) {
    return Port.connect(this, port, root);
  }

  /** The same, with hints. */
  public final Intercomm connect(String port, Info info, int root) {
    return connect(port, root);
  }

  private static Creation.Recipe byColour(int colour, int key) {
    return (engine, parent) -> Constructions.split(engine, parent, colour, key);
  }

  private static Creation.Recipe subgroup(Group group) {
    return (engine, parent) -> Constructions.create(engine, parent, Group.membersOf(group));
  }

  private static boolean takesPart(int splitType) {
    if (splitType != TYPE_SHARED && splitType != MPI.UNDEFINED) {
      throw new MpiErrorException(
          ErrorClass.ARG, splitType + " is not Comm.TYPE_SHARED or MPI.UNDEFINED");
    }
    return splitType == TYPE_SHARED;
  }
}
