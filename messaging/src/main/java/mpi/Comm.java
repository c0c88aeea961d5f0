package mpi;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.datatype.DatatypeException;
import io.dogear.datatype.TypeMap;
import io.dogear.datatype.buffer.BufferRegion;
import io.dogear.messaging.ErrorClass;
import io.dogear.messaging.MpiErrorException;
import io.dogear.messaging.call.CurrentRank;
import io.dogear.messaging.collective.CollectiveKind;
import io.dogear.messaging.collective.construct.Constructions;
import io.dogear.messaging.comm.Communicator;
import io.dogear.messaging.dialect.Dialect;
import io.dogear.messaging.engine.Engine;
import io.dogear.messaging.engine.SendMode;
import io.dogear.messaging.reduce.Reducer;
import java.nio.Buffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A communicator: a group of ranks and a context of their own, in which they exchange messages.
 *
 * <p>A count is in items of the datatype, and an offset is in elements of the buffer. The {@link
 * mpi package's description} defines these units, and says what a buffer can be and what an error
 * does.
 *
 * <p>All ranks must call a collective, in the same order. A buffer that this rank does not use in a
 * collective may be null. A method that starts an operation returns a {@link Request}, and the
 * program must leave the buffers alone until that request is complete. In Open MPI's dialect, such
 * a method has a second form for NIO buffers, to which compiled programs link.
 */
public abstract class Comm implements Freeable, Cloneable {
  /** For {@link Intracomm#splitType}: the ranks that are sure to share memory. */
  public static final int TYPE_SHARED = 0;

  private final Attributes attributes = new Attributes();
  private @Nullable Communicator communicator;

  /** Null until the program sets a handler. Until then, each dialect has its own default. */
  private @Nullable Errhandler errhandler;

  private @Nullable Info hints;
  private @Nullable Request creation;

  Comm() {}

  /** The number of ranks in the local group. */
  public final int getSize() {
    return communicator(OpenMpi.getSize).size();
  }

  /** The number of ranks in the local group. */
  public final int Size() {
    return communicator(MpiJava.Size).size();
  }

  /** This rank's number in the local group, from 0. */
  public final int getRank() {
    return communicator(OpenMpi.getRank).rank();
  }

  /** This rank's number in the local group, from 0. */
  public final int Rank() {
    return communicator(MpiJava.Rank).rank();
  }

  /** The local group. */
  public final Group getGroup() {
    return new Group(communicator(OpenMpi.getGroup).group());
  }

  /** The local group. */
  public final Group Group() {
    return new Group(communicator(MpiJava.Group).group());
  }

  /** Whether this is an intercommunicator, which joins two groups. */
  public final boolean isInter() {
    return communicator(OpenMpi.isInter).isInter();
  }

  /** Whether this is an intercommunicator, which joins two groups. */
  public final boolean Test_inter() {
    return communicator(MpiJava.Test_inter).isInter();
  }

  /** The kind of topology: {@code MPI.CART}, GRAPH or DIST_GRAPH, or else UNDEFINED. */
  public final int getTopology() {
    return Topologies.kind(OpenMpi.getTopology, this);
  }

  /** The kind of topology: {@code MPI.CART}, GRAPH or DIST_GRAPH, or else UNDEFINED. */
  public final int Topo_test() {
    return Topologies.kind(MpiJava.Topo_test, this);
  }

  /** How alike two communicators are: {@code MPI.IDENT}, CONGRUENT, SIMILAR or UNEQUAL. */
  public static int compare(Comm first, Comm second) {
    return Group.code(
        first.communicator(OpenMpi.compare).compare(second.communicator(OpenMpi.compare)));
  }

  /** How alike two communicators are: {@code MPI.IDENT}, CONGRUENT, SIMILAR or UNEQUAL. */
  public static int Compare(Comm first, Comm second) {
    return Group.code(
        first.communicator(MpiJava.Compare).compare(second.communicator(MpiJava.Compare)));
  }

  /** Whether this stands for no communicator: it was freed, or this rank was left out of it. */
  public final boolean isNull() {
    return communicator == null;
  }

  /** Whether this stands for no communicator: it was freed, or this rank was left out of it. */
  public final boolean Is_null() {
    return isNull();
  }

  /** Makes this a null handle. Freeing twice, or a predefined communicator, is an error. */
  @Override
  public final void free() {
    communicator(OpenMpi.free);
    if (isPredefined()) {
      throw Errors.raise(
          OpenMpi.free, this, ErrorClass.COMM, "a predefined communicator cannot be freed");
    }
    bind(null);
  }

  /** Makes this a null handle. Freeing twice, or a predefined communicator, does nothing. */
  public final void Free() {
    if (!isPredefined()) {
      bind(null);
    }
  }

  /** Frees a communicator from {@code accept} or {@code connect}. */
  public final void disconnect() {
    free();
  }

  /** A copy with its own context, and the same attributes and topology. All ranks call this. */
  public abstract Comm dup();

  /** Starts {@link #dup}. The copy can be used once its {@link #getRequest} is complete. */
  public abstract Comm iDup();

  /** A copy as {@link #dup} makes it, but with these hints. All ranks call this. */
  public abstract Comm dupWithInfo(Info info);

  /** A copy with its own context, and the same attributes and topology. All ranks call this. */
  @Override
  public abstract Comm clone();

  /** The request of the {@link #iDup} that made this, or null. */
  public final @Nullable Request getRequest() {
    return creation;
  }

  /** Joins localComm to another group, whose leader is remoteLeader in this communicator. */
  public final Intercomm createIntercomm(
      Comm localComm, int localLeader, int remoteLeader, int tag) {
    return Creation.create(
        OpenMpi.createIntercomm,
        localComm,
        new Intercomm(),
        bridge(localLeader, remoteLeader, tag));
  }

  /** Joins localComm to another group, whose leader is remoteLeader in this communicator. */
  public final Intercomm Create_intercomm(
      Comm localComm, int localLeader, int remoteLeader, int tag) {
    return Creation.create(
        MpiJava.Create_intercomm,
        localComm,
        new Intercomm(),
        bridge(localLeader, remoteLeader, tag));
  }

  /** Adds hints, which Dogear keeps and does not act on. */
  public final void setInfo(Info info) {
    hints = Info.merge(hints, info);
  }

  /** A copy of the hints. */
  public final Info getInfo() {
    return Info.copyOf(hints);
  }

  /** Gives the communicator a name. */
  public final void setName(String name) {
    attributes.name(name);
  }

  /** The communicator's name, or an empty string. */
  public final String getName() {
    return attributes.name();
  }

  /** A new key for attributes. */
  public static int createKeyval() {
    return Session.createKey();
  }

  /** Frees a key for attributes. Values that are already kept under the key stay. */
  public static void freeKeyval(int keyval) {
    Session.freeKey(keyval);
  }

  /** Keeps a reference to a value, under a key from {@link #createKeyval}. */
  public final void setAttr(int keyval, @Nullable Object value) {
    attributes.set(OpenMpi.setAttr, this, keyval, value);
  }

  /** The value kept under a key, or null. */
  public final @Nullable Object getAttr(int keyval) {
    return attribute(OpenMpi.getAttr, keyval);
  }

  /** The value kept under a key, or null. */
  public final @Nullable Object Attr_get(int keyval) {
    return attribute(MpiJava.Attr_get, keyval);
  }

  /** Drops the value kept under a key. */
  public final void deleteAttr(int keyval) {
    attributes.delete(OpenMpi.deleteAttr, this, keyval);
  }

  /** Drops the value kept under a key. */
  public final void Attr_delete(int keyval) {
    attributes.delete(MpiJava.Attr_delete, this, keyval);
  }

  /** Chooses what errors do in both dialects, here and in communicators later made from this. */
  public final void setErrhandler(Errhandler handler) {
    errhandler = handler;
  }

  /** Chooses what errors do in both dialects, here and in communicators later made from this. */
  public final void Errhandler_set(Errhandler handler) {
    errhandler = handler;
  }

  /** What errors do in Open MPI's methods: by default, {@link MPI#ERRORS_ARE_FATAL}. */
  public final Errhandler getErrhandler() {
    return errhandler(Dialect.OPEN_MPI);
  }

  /** What errors do in mpiJava's methods: by default, {@link MPI#ERRORS_RETURN}. */
  public final Errhandler Errhandler_get() {
    return errhandler(Dialect.MPI_JAVA);
  }

  /** Ends the job with this error if errors are fatal here, and otherwise does nothing. */
  public final void callErrhandler(int errorCode) {
    if (getErrhandler() == MPI.ERRORS_ARE_FATAL) {
      throw Errors.raise(
          OpenMpi.callErrhandler, this, errorCode, "the program called the error handler", null);
    }
  }

  /** Ends the whole job with this exit code. */
  public final void abort(int errorCode) {
    Errors.abort(errorCode, "the program called abort(" + errorCode + ")");
  }

  /** Ends the whole job with this exit code. */
  public final void Abort(int errorCode) {
    Errors.abort(errorCode, "the program called Abort(" + errorCode + ")");
  }

  /** Sends count items, and returns once the buffer may be reused. */
  public final void send(@Nullable Object buf, int count, Datatype type, int dest, int tag) {
    BlockingCall.send(OpenMpi.send, this, buf, 0, count, type, dest, tag, SendMode.STANDARD);
  }

  /** Sends count items from element offset, and returns once the buffer may be reused. */
  public final void Send(
      @Nullable Object buf, int offset, int count, Datatype type, int dest, int tag) {
    BlockingCall.send(MpiJava.Send, this, buf, offset, count, type, dest, tag, SendMode.STANDARD);
  }

  /** Starts a send of count items. */
  public final Request iSend(@Nullable Object buf, int count, Datatype type, int dest, int tag) {
    return Posting.send(OpenMpi.iSend, this, buf, 0, count, type, dest, tag, SendMode.STANDARD);
  }

  /** Starts a send of count items. */
  public final Request iSend(@Nullable Buffer buf, int count, Datatype type, int dest, int tag) {
    return iSend((Object) buf, count, type, dest, tag);
  }

  /** Starts a send of count items from element offset. */
  public final Request Isend(
      @Nullable Object buf, int offset, int count, Datatype type, int dest, int tag) {
    return Posting.send(
        MpiJava.Isend, this, buf, offset, count, type, dest, tag, SendMode.STANDARD);
  }

  /** Prepares a send of count items, to be started many times. */
  public final Prequest sendInit(
      @Nullable Object buf, int count, Datatype type, int dest, int tag) {
    return Prequest.of(OpenMpi.sendInit, this, buf, 0, count, type, dest, tag, SendMode.STANDARD);
  }

  /** Prepares a send of count items, to be started many times. */
  public final Prequest sendInit(
      @Nullable Buffer buf, int count, Datatype type, int dest, int tag) {
    return sendInit((Object) buf, count, type, dest, tag);
  }

  /** Prepares a repeatable send of count items from element offset. */
  public final Prequest Send_init(
      @Nullable Object buf, int offset, int count, Datatype type, int dest, int tag) {
    return Prequest.of(
        MpiJava.Send_init, this, buf, offset, count, type, dest, tag, SendMode.STANDARD);
  }

  /** Sends count items, and returns once a receive has matched. */
  public final void sSend(@Nullable Object buf, int count, Datatype type, int dest, int tag) {
    BlockingCall.send(OpenMpi.sSend, this, buf, 0, count, type, dest, tag, SendMode.SYNCHRONOUS);
  }

  /** Sends count items from element offset, and returns once a receive has matched. */
  public final void Ssend(
      @Nullable Object buf, int offset, int count, Datatype type, int dest, int tag) {
    BlockingCall.send(
        MpiJava.Ssend, this, buf, offset, count, type, dest, tag, SendMode.SYNCHRONOUS);
  }

  /** Starts a synchronous send of count items. */
  public final Request isSend(@Nullable Object buf, int count, Datatype type, int dest, int tag) {
    return Posting.send(OpenMpi.isSend, this, buf, 0, count, type, dest, tag, SendMode.SYNCHRONOUS);
  }

  /** Starts a synchronous send of count items. */
  public final Request isSend(@Nullable Buffer buf, int count, Datatype type, int dest, int tag) {
    return isSend((Object) buf, count, type, dest, tag);
  }

  /** Starts a synchronous send of count items from element offset. */
  public final Request Issend(
      @Nullable Object buf, int offset, int count, Datatype type, int dest, int tag) {
    return Posting.send(
        MpiJava.Issend, this, buf, offset, count, type, dest, tag, SendMode.SYNCHRONOUS);
  }

  /** Prepares a synchronous send of count items, to be started many times. */
  public final Prequest sSendInit(
      @Nullable Object buf, int count, Datatype type, int dest, int tag) {
    return Prequest.of(
        OpenMpi.sSendInit, this, buf, 0, count, type, dest, tag, SendMode.SYNCHRONOUS);
  }

  /** Prepares a synchronous send of count items, to be started many times. */
  public final Prequest sSendInit(
      @Nullable Buffer buf, int count, Datatype type, int dest, int tag) {
    return sSendInit((Object) buf, count, type, dest, tag);
  }

  /** Prepares a repeatable synchronous send of count items from element offset. */
  public final Prequest Ssend_init(
      @Nullable Object buf, int offset, int count, Datatype type, int dest, int tag) {
    return Prequest.of(
        MpiJava.Ssend_init, this, buf, offset, count, type, dest, tag, SendMode.SYNCHRONOUS);
  }

  /** Sends count items in ready mode, which Dogear treats as a standard send. */
  public final void rSend(@Nullable Object buf, int count, Datatype type, int dest, int tag) {
    BlockingCall.send(OpenMpi.rSend, this, buf, 0, count, type, dest, tag, SendMode.STANDARD);
  }

  /** Sends count items from element offset in ready mode, which here is a standard send. */
  public final void Rsend(
      @Nullable Object buf, int offset, int count, Datatype type, int dest, int tag) {
    BlockingCall.send(MpiJava.Rsend, this, buf, offset, count, type, dest, tag, SendMode.STANDARD);
  }

  /** Starts a ready send of count items. */
  public final Request irSend(@Nullable Object buf, int count, Datatype type, int dest, int tag) {
    return Posting.send(OpenMpi.irSend, this, buf, 0, count, type, dest, tag, SendMode.STANDARD);
  }

  /** Starts a ready send of count items. */
  public final Request irSend(@Nullable Buffer buf, int count, Datatype type, int dest, int tag) {
    return irSend((Object) buf, count, type, dest, tag);
  }

  /** Starts a ready send of count items from element offset. */
  public final Request Irsend(
      @Nullable Object buf, int offset, int count, Datatype type, int dest, int tag) {
    return Posting.send(
        MpiJava.Irsend, this, buf, offset, count, type, dest, tag, SendMode.STANDARD);
  }

  /** Prepares a ready send of count items, to be started many times. */
  public final Prequest rSendInit(
      @Nullable Object buf, int count, Datatype type, int dest, int tag) {
    return Prequest.of(OpenMpi.rSendInit, this, buf, 0, count, type, dest, tag, SendMode.STANDARD);
  }

  /** Prepares a ready send of count items, to be started many times. */
  public final Prequest rSendInit(
      @Nullable Buffer buf, int count, Datatype type, int dest, int tag) {
    return rSendInit((Object) buf, count, type, dest, tag);
  }

  /** Prepares a repeatable ready send of count items from element offset. */
  public final Prequest Rsend_init(
      @Nullable Object buf, int offset, int count, Datatype type, int dest, int tag) {
    return Prequest.of(
        MpiJava.Rsend_init, this, buf, offset, count, type, dest, tag, SendMode.STANDARD);
  }

  /** Sends a private copy of count items, and returns at once. */
  public final void bSend(@Nullable Object buf, int count, Datatype type, int dest, int tag) {
    Posting.send(OpenMpi.bSend, this, buf, 0, count, type, dest, tag, SendMode.BUFFERED);
  }

  /** Sends a private copy of count items from element offset, and returns at once. */
  public final void Bsend(
      @Nullable Object buf, int offset, int count, Datatype type, int dest, int tag) {
    Posting.send(MpiJava.Bsend, this, buf, offset, count, type, dest, tag, SendMode.BUFFERED);
  }

  /** Starts a buffered send of count items. */
  public final Request ibSend(@Nullable Object buf, int count, Datatype type, int dest, int tag) {
    return Posting.send(OpenMpi.ibSend, this, buf, 0, count, type, dest, tag, SendMode.BUFFERED);
  }

  /** Starts a buffered send of count items. */
  public final Request ibSend(@Nullable Buffer buf, int count, Datatype type, int dest, int tag) {
    return ibSend((Object) buf, count, type, dest, tag);
  }

  /** Starts a buffered send of count items from element offset. */
  public final Request Ibsend(
      @Nullable Object buf, int offset, int count, Datatype type, int dest, int tag) {
    return Posting.send(
        MpiJava.Ibsend, this, buf, offset, count, type, dest, tag, SendMode.BUFFERED);
  }

  /** Prepares a buffered send of count items, to be started many times. */
  public final Prequest bSendInit(
      @Nullable Object buf, int count, Datatype type, int dest, int tag) {
    return Prequest.of(OpenMpi.bSendInit, this, buf, 0, count, type, dest, tag, SendMode.BUFFERED);
  }

  /** Prepares a buffered send of count items, to be started many times. */
  public final Prequest bSendInit(
      @Nullable Buffer buf, int count, Datatype type, int dest, int tag) {
    return bSendInit((Object) buf, count, type, dest, tag);
  }

  /** Prepares a repeatable buffered send of count items from element offset. */
  public final Prequest Bsend_init(
      @Nullable Object buf, int offset, int count, Datatype type, int dest, int tag) {
    return Prequest.of(
        MpiJava.Bsend_init, this, buf, offset, count, type, dest, tag, SendMode.BUFFERED);
  }

  /** Receives a message of at most count items. */
  public final Status recv(@Nullable Object buf, int count, Datatype type, int source, int tag) {
    return BlockingCall.receive(OpenMpi.recv, this, buf, 0, count, type, source, tag);
  }

  /** Receives a message of at most count items, into the buffer from element offset on. */
  public final Status Recv(
      @Nullable Object buf, int offset, int count, Datatype type, int source, int tag) {
    return BlockingCall.receive(MpiJava.Recv, this, buf, offset, count, type, source, tag);
  }

  /** Starts to receive a message of at most count items. */
  public final Request iRecv(@Nullable Object buf, int count, Datatype type, int source, int tag) {
    return Posting.receive(OpenMpi.iRecv, this, buf, 0, count, type, source, tag);
  }

  /** Starts to receive a message of at most count items. */
  public final Request iRecv(@Nullable Buffer buf, int count, Datatype type, int source, int tag) {
    return iRecv((Object) buf, count, type, source, tag);
  }

  /** Starts to receive at most count items, into the buffer from element offset on. */
  public final Request Irecv(
      @Nullable Object buf, int offset, int count, Datatype type, int source, int tag) {
    return Posting.receive(MpiJava.Irecv, this, buf, offset, count, type, source, tag);
  }

  /** Prepares a receive of at most count items, to be started many times. */
  public final Prequest recvInit(
      @Nullable Object buf, int count, Datatype type, int source, int tag) {
    return Prequest.of(OpenMpi.recvInit, this, buf, 0, count, type, source, tag, null);
  }

  /** Prepares a receive of at most count items, to be started many times. */
  public final Prequest recvInit(
      @Nullable Buffer buf, int count, Datatype type, int source, int tag) {
    return recvInit((Object) buf, count, type, source, tag);
  }

  /** Prepares a receive of at most count items at element offset, to be started many times. */
  public final Prequest Recv_init(
      @Nullable Object buf, int offset, int count, Datatype type, int source, int tag) {
    return Prequest.of(MpiJava.Recv_init, this, buf, offset, count, type, source, tag, null);
  }

  /** Sends sendcount items while it receives at most recvcount items, and waits for both. */
  public final Status sendRecv(
      @Nullable Object sendbuf,
      int sendcount,
      Datatype sendtype,
      int dest,
      int sendtag,
      @Nullable Object recvbuf,
      int recvcount,
      Datatype recvtype,
      int source,
      int recvtag) {
    return BlockingCall.exchange(
        OpenMpi.sendRecv,
        this,
        SendMode.STANDARD,
        sendbuf,
        0,
        sendcount,
        sendtype,
        dest,
        sendtag,
        recvbuf,
        0,
        recvcount,
        recvtype,
        source,
        recvtag);
  }

  /** Sends and receives at once, and waits for both. Counts are in items, offsets in elements. */
  public final Status Sendrecv(
      @Nullable Object sendbuf,
      int sendoffset,
      int sendcount,
      Datatype sendtype,
      int dest,
      int sendtag,
      @Nullable Object recvbuf,
      int recvoffset,
      int recvcount,
      Datatype recvtype,
      int source,
      int recvtag) {
    return BlockingCall.exchange(
        MpiJava.Sendrecv,
        this,
        SendMode.STANDARD,
        sendbuf,
        sendoffset,
        sendcount,
        sendtype,
        dest,
        sendtag,
        recvbuf,
        recvoffset,
        recvcount,
        recvtype,
        source,
        recvtag);
  }

  /** Sends count items, and receives at most that many into the same buffer. */
  public final Status sendRecvReplace(
      @Nullable Object buf,
      int count,
      Datatype type,
      int dest,
      int sendtag,
      int source,
      int recvtag) {
    return BlockingCall.exchange(
        OpenMpi.sendRecvReplace,
        this,
        SendMode.BUFFERED,
        buf,
        0,
        count,
        type,
        dest,
        sendtag,
        buf,
        0,
        count,
        type,
        source,
        recvtag);
  }

  /** Sends count items from element offset, and receives at most that many in their place. */
  public final Status Sendrecv_replace(
      @Nullable Object buf,
      int offset,
      int count,
      Datatype type,
      int dest,
      int sendtag,
      int source,
      int recvtag) {
    return BlockingCall.exchange(
        MpiJava.Sendrecv_replace,
        this,
        SendMode.BUFFERED,
        buf,
        offset,
        count,
        type,
        dest,
        sendtag,
        buf,
        offset,
        count,
        type,
        source,
        recvtag);
  }

  /** Waits for a message, and describes it without receiving it. */
  public final Status probe(int source, int tag) {
    return Objects.requireNonNull(ProbeCall.probe(OpenMpi.probe, this, source, tag, true, null));
  }

  /** Waits for a message, and describes it without receiving it. */
  public final Status Probe(int source, int tag) {
    return Objects.requireNonNull(ProbeCall.probe(MpiJava.Probe, this, source, tag, true, null));
  }

  /** Describes a message that has arrived without receiving it, or returns null if none has. */
  public final @Nullable Status iProbe(int source, int tag) {
    return ProbeCall.probe(OpenMpi.iProbe, this, source, tag, false, null);
  }

  /** Describes a message that has arrived without receiving it, or returns null if none has. */
  public final @Nullable Status Iprobe(int source, int tag) {
    return ProbeCall.probe(MpiJava.Iprobe, this, source, tag, false, null);
  }

  /** The bytes that count items take when packed. For objects, their encoding comes on top. */
  public final int packSize(int count, Datatype type) {
    return Packing.size(OpenMpi.packSize, this, count, type);
  }

  /** The bytes that count items take when packed. For objects, their encoding comes on top. */
  public final int Pack_size(int count, Datatype type) {
    return Packing.size(MpiJava.Pack_size, this, count, type);
  }

  /** Packs count items at a position in bytes, and returns the position after them. */
  public final int pack(
      @Nullable Object inbuf, int count, Datatype type, byte[] outbuf, int position) {
    return Packing.pack(OpenMpi.pack, this, inbuf, 0, count, type, outbuf, position);
  }

  /** Packs count items from element offset at a byte position, and returns the next position. */
  public final int Pack(
      @Nullable Object inbuf, int offset, int count, Datatype type, byte[] outbuf, int position) {
    return Packing.pack(MpiJava.Pack, this, inbuf, offset, count, type, outbuf, position);
  }

  /**
   * Packs count items from element offset at a byte position, and returns the next position. The
   * packed buffer grows to fit.
   */
  public final int Pack(
      @Nullable Object inbuf,
      int offset,
      int count,
      Datatype type,
      mpjbuf.Buffer outbuf,
      int position) {
    return Packing.pack(MpiJava.Pack, this, inbuf, offset, count, type, outbuf, position);
  }

  /** Unpacks count items from a position in bytes, and returns the position after them. */
  public final int unpack(
      byte[] inbuf, int position, @Nullable Object outbuf, int count, Datatype type) {
    return Packing.unpack(OpenMpi.unpack, this, inbuf, position, outbuf, 0, count, type);
  }

  /** Unpacks count items from a byte position to element offset, and returns the next position. */
  public final int Unpack(
      byte[] inbuf, int position, @Nullable Object outbuf, int offset, int count, Datatype type) {
    return Packing.unpack(MpiJava.Unpack, this, inbuf, position, outbuf, offset, count, type);
  }

  /** Unpacks count items from a byte position to element offset, and returns the next position. */
  public final int Unpack(
      mpjbuf.Buffer inbuf,
      int position,
      @Nullable Object outbuf,
      int offset,
      int count,
      Datatype type) {
    return Packing.unpack(MpiJava.Unpack, this, inbuf, position, outbuf, offset, count, type);
  }

  /** Waits until all ranks have called this. */
  public final void barrier() {
    blocking(OpenMpi.barrier).run(CollectiveKind.BARRIER);
  }

  /** Starts a barrier, which is complete once all ranks have started it. */
  public final Request iBarrier() {
    return nonBlocking(OpenMpi.iBarrier).start(CollectiveKind.BARRIER);
  }

  /** Copies count items from the root's buffer to that of every other rank. */
  public final void bcast(@Nullable Object buf, int count, Datatype type, int root) {
    blocking(OpenMpi.bcast).receive(buf, 0, count, type).run(CollectiveKind.BROADCAST, root);
  }

  /** Starts to copy count items from the root's buffer to that of every other rank. */
  public final Request iBcast(@Nullable Object buf, int count, Datatype type, int root) {
    return nonBlocking(OpenMpi.iBcast)
        .receive(buf, 0, count, type)
        .start(CollectiveKind.BROADCAST, root);
  }

  /** Starts to copy count items from the root's buffer to that of every other rank. */
  public final Request iBcast(@Nullable Buffer buf, int count, Datatype type, int root) {
    return iBcast((Object) buf, count, type, root);
  }

  /** Collects sendcount items from each rank at the root, in rank order. */
  public final void gather(
      @Nullable Object sendbuf,
      int sendcount,
      Datatype sendtype,
      @Nullable Object recvbuf,
      int recvcount,
      Datatype recvtype,
      int root) {
    blocking(OpenMpi.gather)
        .send(sendbuf, 0, sendcount, sendtype)
        .receive(recvbuf, 0, recvcount, recvtype)
        .run(CollectiveKind.GATHER, root);
  }

  /** Starts to collect sendcount items from each rank at the root, in rank order. */
  public final Request iGather(
      @Nullable Object sendbuf,
      int sendcount,
      Datatype sendtype,
      @Nullable Object recvbuf,
      int recvcount,
      Datatype recvtype,
      int root) {
    return nonBlocking(OpenMpi.iGather)
        .send(sendbuf, 0, sendcount, sendtype)
        .receive(recvbuf, 0, recvcount, recvtype)
        .start(CollectiveKind.GATHER, root);
  }

  /** Starts to collect sendcount items from each rank at the root, in rank order. */
  public final Request iGather(
      @Nullable Buffer sendbuf,
      int sendcount,
      Datatype sendtype,
      @Nullable Buffer recvbuf,
      int recvcount,
      Datatype recvtype,
      int root) {
    return iGather((Object) sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, root);
  }

  /** Gathers in place: the root's buffer has count items per rank, others have count. */
  public final void gather(@Nullable Object buf, int count, Datatype type, int root) {
    blocking(OpenMpi.gather)
        .sendInPlace()
        .receive(buf, 0, count, type)
        .run(CollectiveKind.GATHER, root);
  }

  /** Starts to gather in place: the root's buffer has count items per rank, others have count. */
  public final Request iGather(@Nullable Object buf, int count, Datatype type, int root) {
    return nonBlocking(OpenMpi.iGather)
        .sendInPlace()
        .receive(buf, 0, count, type)
        .start(CollectiveKind.GATHER, root);
  }

  /** Starts to gather in place: the root's buffer has count items per rank, others have count. */
  public final Request iGather(@Nullable Buffer buf, int count, Datatype type, int root) {
    return iGather((Object) buf, count, type, root);
  }

  /** Collects recvcounts[i] items from rank i at the root, at rdispls[i] extents. */
  public final void gatherv(
      @Nullable Object sendbuf,
      int sendcount,
      Datatype sendtype,
      @Nullable Object recvbuf,
      int[] recvcounts,
      int[] rdispls,
      Datatype recvtype,
      int root) {
    blocking(OpenMpi.gatherv)
        .send(sendbuf, 0, sendcount, sendtype)
        .receive(recvbuf, 0, recvcounts, rdispls, recvtype)
        .run(CollectiveKind.GATHERV, root);
  }

  /** Starts to collect recvcounts[i] items from rank i at the root, at rdispls[i] extents. */
  public final Request iGatherv(
      @Nullable Object sendbuf,
      int sendcount,
      Datatype sendtype,
      @Nullable Object recvbuf,
      int[] recvcounts,
      int[] rdispls,
      Datatype recvtype,
      int root) {
    return nonBlocking(OpenMpi.iGatherv)
        .send(sendbuf, 0, sendcount, sendtype)
        .receive(recvbuf, 0, recvcounts, rdispls, recvtype)
        .start(CollectiveKind.GATHERV, root);
  }

  /** Starts to collect recvcounts[i] items from rank i at the root, at rdispls[i] extents. */
  public final Request iGatherv(
      @Nullable Buffer sendbuf,
      int sendcount,
      Datatype sendtype,
      @Nullable Buffer recvbuf,
      int[] recvcounts,
      int[] rdispls,
      Datatype recvtype,
      int root) {
    return iGatherv(
        (Object) sendbuf, sendcount, sendtype, recvbuf, recvcounts, rdispls, recvtype, root);
  }

  /** Gathers in place, as the root: recvcounts[i] items go to rdispls[i] extents. */
  public final void gatherv(
      @Nullable Object recvbuf, int[] recvcounts, int[] rdispls, Datatype recvtype, int root) {
    blocking(OpenMpi.gatherv)
        .sendInPlace()
        .receive(recvbuf, 0, recvcounts, rdispls, recvtype)
        .run(CollectiveKind.GATHERV, root);
  }

  /** Starts to gather in place, as the root: recvcounts[i] items go to rdispls[i] extents. */
  public final Request iGatherv(
      @Nullable Object recvbuf, int[] recvcounts, int[] rdispls, Datatype recvtype, int root) {
    return nonBlocking(OpenMpi.iGatherv)
        .sendInPlace()
        .receive(recvbuf, 0, recvcounts, rdispls, recvtype)
        .start(CollectiveKind.GATHERV, root);
  }

  /** Starts to gather in place, as the root: recvcounts[i] items go to rdispls[i] extents. */
  public final Request iGatherv(
      @Nullable Buffer recvbuf, int[] recvcounts, int[] rdispls, Datatype recvtype, int root) {
    return iGatherv((Object) recvbuf, recvcounts, rdispls, recvtype, root);
  }

  /** Sends sendcount items to the root of a gatherv, as another rank. */
  public final void gatherv(@Nullable Object sendbuf, int sendcount, Datatype sendtype, int root) {
    blocking(OpenMpi.gatherv)
        .send(sendbuf, 0, sendcount, sendtype)
        .run(CollectiveKind.GATHERV, root);
  }

  /** Starts to send sendcount items to the root of a gatherv, as another rank. */
  public final Request iGatherv(
      @Nullable Object sendbuf, int sendcount, Datatype sendtype, int root) {
    return nonBlocking(OpenMpi.iGatherv)
        .send(sendbuf, 0, sendcount, sendtype)
        .start(CollectiveKind.GATHERV, root);
  }

  /** Starts to send sendcount items to the root of a gatherv, as another rank. */
  public final Request iGatherv(
      @Nullable Buffer sendbuf, int sendcount, Datatype sendtype, int root) {
    return iGatherv((Object) sendbuf, sendcount, sendtype, root);
  }

  /** Gives each rank sendcount items from the root's buffer, in rank order. */
  public final void scatter(
      @Nullable Object sendbuf,
      int sendcount,
      Datatype sendtype,
      @Nullable Object recvbuf,
      int recvcount,
      Datatype recvtype,
      int root) {
    blocking(OpenMpi.scatter)
        .send(sendbuf, 0, sendcount, sendtype)
        .receive(recvbuf, 0, recvcount, recvtype)
        .run(CollectiveKind.SCATTER, root);
  }

  /** Starts to give each rank sendcount items from the root's buffer, in rank order. */
  public final Request iScatter(
      @Nullable Object sendbuf,
      int sendcount,
      Datatype sendtype,
      @Nullable Object recvbuf,
      int recvcount,
      Datatype recvtype,
      int root) {
    return nonBlocking(OpenMpi.iScatter)
        .send(sendbuf, 0, sendcount, sendtype)
        .receive(recvbuf, 0, recvcount, recvtype)
        .start(CollectiveKind.SCATTER, root);
  }

  /** Starts to give each rank sendcount items from the root's buffer, in rank order. */
  public final Request iScatter(
      @Nullable Buffer sendbuf,
      int sendcount,
      Datatype sendtype,
      @Nullable Buffer recvbuf,
      int recvcount,
      Datatype recvtype,
      int root) {
    return iScatter((Object) sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, root);
  }

  /** Gives each rank count items from the root's buffer. The root's own stay in place. */
  public final void scatter(@Nullable Object buf, int count, Datatype type, int root) {
    blocking(OpenMpi.scatter)
        .send(buf, 0, count, type)
        .receiveInPlace()
        .run(CollectiveKind.SCATTER, root);
  }

  /** Starts to give each rank count items from the root's buffer. The root's own stay in place. */
  public final Request iScatter(@Nullable Object buf, int count, Datatype type, int root) {
    return nonBlocking(OpenMpi.iScatter)
        .send(buf, 0, count, type)
        .receiveInPlace()
        .start(CollectiveKind.SCATTER, root);
  }

  /** Starts to give each rank count items from the root's buffer. The root's own stay in place. */
  public final Request iScatter(@Nullable Buffer buf, int count, Datatype type, int root) {
    return iScatter((Object) buf, count, type, root);
  }

  /** Gives rank i sendcounts[i] items from the root's buffer, at sdispls[i] extents. */
  public final void scatterv(
      @Nullable Object sendbuf,
      int[] sendcounts,
      int[] sdispls,
      Datatype sendtype,
      @Nullable Object recvbuf,
      int recvcount,
      Datatype recvtype,
      int root) {
    blocking(OpenMpi.scatterv)
        .send(sendbuf, 0, sendcounts, sdispls, sendtype)
        .receive(recvbuf, 0, recvcount, recvtype)
        .run(CollectiveKind.SCATTERV, root);
  }

  /** Starts to give rank i sendcounts[i] items from the root's buffer, at sdispls[i] extents. */
  public final Request iScatterv(
      @Nullable Object sendbuf,
      int[] sendcounts,
      int[] sdispls,
      Datatype sendtype,
      @Nullable Object recvbuf,
      int recvcount,
      Datatype recvtype,
      int root) {
    return nonBlocking(OpenMpi.iScatterv)
        .send(sendbuf, 0, sendcounts, sdispls, sendtype)
        .receive(recvbuf, 0, recvcount, recvtype)
        .start(CollectiveKind.SCATTERV, root);
  }

  /** Starts to give rank i sendcounts[i] items from the root's buffer, at sdispls[i] extents. */
  public final Request iScatterv(
      @Nullable Buffer sendbuf,
      int[] sendcounts,
      int[] sdispls,
      Datatype sendtype,
      @Nullable Buffer recvbuf,
      int recvcount,
      Datatype recvtype,
      int root) {
    return iScatterv(
        (Object) sendbuf, sendcounts, sdispls, sendtype, recvbuf, recvcount, recvtype, root);
  }

  /** Scatters in place, as the root: sendcounts[i] items from sdispls[i] extents. */
  public final void scatterv(
      @Nullable Object sendbuf, int[] sendcounts, int[] sdispls, Datatype sendtype, int root) {
    blocking(OpenMpi.scatterv)
        .send(sendbuf, 0, sendcounts, sdispls, sendtype)
        .receiveInPlace()
        .run(CollectiveKind.SCATTERV, root);
  }

  /** Starts to scatter in place, as the root: sendcounts[i] items from sdispls[i] extents. */
  public final Request iScatterv(
      @Nullable Object sendbuf, int[] sendcounts, int[] sdispls, Datatype sendtype, int root) {
    return nonBlocking(OpenMpi.iScatterv)
        .send(sendbuf, 0, sendcounts, sdispls, sendtype)
        .receiveInPlace()
        .start(CollectiveKind.SCATTERV, root);
  }

  /** Starts to scatter in place, as the root: sendcounts[i] items from sdispls[i] extents. */
  public final Request iScatterv(
      @Nullable Buffer sendbuf, int[] sendcounts, int[] sdispls, Datatype sendtype, int root) {
    return iScatterv((Object) sendbuf, sendcounts, sdispls, sendtype, root);
  }

  /** Receives recvcount items from the root of a scatterv, as another rank. */
  public final void scatterv(@Nullable Object recvbuf, int recvcount, Datatype recvtype, int root) {
    blocking(OpenMpi.scatterv)
        .receive(recvbuf, 0, recvcount, recvtype)
        .run(CollectiveKind.SCATTERV, root);
  }

  /** Starts to receive recvcount items from the root of a scatterv, as another rank. */
  public final Request iScatterv(
      @Nullable Object recvbuf, int recvcount, Datatype recvtype, int root) {
    return nonBlocking(OpenMpi.iScatterv)
        .receive(recvbuf, 0, recvcount, recvtype)
        .start(CollectiveKind.SCATTERV, root);
  }

  /** Starts to receive recvcount items from the root of a scatterv, as another rank. */
  public final Request iScatterv(
      @Nullable Buffer recvbuf, int recvcount, Datatype recvtype, int root) {
    return iScatterv((Object) recvbuf, recvcount, recvtype, root);
  }

  /** Collects sendcount items from each rank at all ranks, in rank order. */
  public final void allGather(
      @Nullable Object sendbuf,
      int sendcount,
      Datatype sendtype,
      @Nullable Object recvbuf,
      int recvcount,
      Datatype recvtype) {
    blocking(OpenMpi.allGather)
        .send(sendbuf, 0, sendcount, sendtype)
        .receive(recvbuf, 0, recvcount, recvtype)
        .run(CollectiveKind.ALLGATHER);
  }

  /** Starts to collect sendcount items from each rank at all ranks, in rank order. */
  public final Request iAllGather(
      @Nullable Object sendbuf,
      int sendcount,
      Datatype sendtype,
      @Nullable Object recvbuf,
      int recvcount,
      Datatype recvtype) {
    return nonBlocking(OpenMpi.iAllGather)
        .send(sendbuf, 0, sendcount, sendtype)
        .receive(recvbuf, 0, recvcount, recvtype)
        .start(CollectiveKind.ALLGATHER);
  }

  /** Starts to collect sendcount items from each rank at all ranks, in rank order. */
  public final Request iAllGather(
      @Nullable Buffer sendbuf,
      int sendcount,
      Datatype sendtype,
      @Nullable Buffer recvbuf,
      int recvcount,
      Datatype recvtype) {
    return iAllGather((Object) sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype);
  }

  /** Collects count items from each rank at all ranks, with each one's own in place. */
  public final void allGather(@Nullable Object buf, int count, Datatype type) {
    blocking(OpenMpi.allGather)
        .sendInPlace()
        .receive(buf, 0, count, type)
        .run(CollectiveKind.ALLGATHER);
  }

  /** Starts to collect count items from each rank at all ranks, with each one's own in place. */
  public final Request iAllGather(@Nullable Object buf, int count, Datatype type) {
    return nonBlocking(OpenMpi.iAllGather)
        .sendInPlace()
        .receive(buf, 0, count, type)
        .start(CollectiveKind.ALLGATHER);
  }

  /** Starts to collect count items from each rank at all ranks, with each one's own in place. */
  public final Request iAllGather(@Nullable Buffer buf, int count, Datatype type) {
    return iAllGather((Object) buf, count, type);
  }

  /** Collects recvcounts[i] items from rank i at all ranks, at rdispls[i] extents. */
  public final void allGatherv(
      @Nullable Object sendbuf,
      int sendcount,
      Datatype sendtype,
      @Nullable Object recvbuf,
      int[] recvcounts,
      int[] rdispls,
      Datatype recvtype) {
    blocking(OpenMpi.allGatherv)
        .send(sendbuf, 0, sendcount, sendtype)
        .receive(recvbuf, 0, recvcounts, rdispls, recvtype)
        .run(CollectiveKind.ALLGATHERV);
  }

  /** Starts to collect recvcounts[i] items from rank i at all ranks, at rdispls[i] extents. */
  public final Request iAllGatherv(
      @Nullable Object sendbuf,
      int sendcount,
      Datatype sendtype,
      @Nullable Object recvbuf,
      int[] recvcounts,
      int[] rdispls,
      Datatype recvtype) {
    return nonBlocking(OpenMpi.iAllGatherv)
        .send(sendbuf, 0, sendcount, sendtype)
        .receive(recvbuf, 0, recvcounts, rdispls, recvtype)
        .start(CollectiveKind.ALLGATHERV);
  }

  /** Starts to collect recvcounts[i] items from rank i at all ranks, at rdispls[i] extents. */
  public final Request iAllGatherv(
      @Nullable Buffer sendbuf,
      int sendcount,
      Datatype sendtype,
      @Nullable Buffer recvbuf,
      int[] recvcounts,
      int[] rdispls,
      Datatype recvtype) {
    return iAllGatherv(
        (Object) sendbuf, sendcount, sendtype, recvbuf, recvcounts, rdispls, recvtype);
  }

  /** Gathers in place at all ranks: recvcounts[i] items go to rdispls[i] extents. */
  public final void allGatherv(
      @Nullable Object recvbuf, int[] recvcounts, int[] rdispls, Datatype recvtype) {
    blocking(OpenMpi.allGatherv)
        .sendInPlace()
        .receive(recvbuf, 0, recvcounts, rdispls, recvtype)
        .run(CollectiveKind.ALLGATHERV);
  }

  /** Starts to gather in place at all ranks: recvcounts[i] items go to rdispls[i] extents. */
  public final Request iAllGatherv(
      @Nullable Object recvbuf, int[] recvcounts, int[] rdispls, Datatype recvtype) {
    return nonBlocking(OpenMpi.iAllGatherv)
        .sendInPlace()
        .receive(recvbuf, 0, recvcounts, rdispls, recvtype)
        .start(CollectiveKind.ALLGATHERV);
  }

  /** Starts to gather in place at all ranks: recvcounts[i] items go to rdispls[i] extents. */
  public final Request iAllGatherv(
      @Nullable Buffer recvbuf, int[] recvcounts, int[] rdispls, Datatype recvtype) {
    return iAllGatherv((Object) recvbuf, recvcounts, rdispls, recvtype);
  }

  /** Sends block i of sendcount items to rank i, and receives a block from each rank. */
  public final void allToAll(
      @Nullable Object sendbuf,
      int sendcount,
      Datatype sendtype,
      @Nullable Object recvbuf,
      int recvcount,
      Datatype recvtype) {
    blocking(OpenMpi.allToAll)
        .send(sendbuf, 0, sendcount, sendtype)
        .receive(recvbuf, 0, recvcount, recvtype)
        .run(CollectiveKind.ALLTOALL);
  }

  /** Starts to send block i of sendcount items to rank i, and to receive a block from each rank. */
  public final Request iAllToAll(
      @Nullable Object sendbuf,
      int sendcount,
      Datatype sendtype,
      @Nullable Object recvbuf,
      int recvcount,
      Datatype recvtype) {
    return nonBlocking(OpenMpi.iAllToAll)
        .send(sendbuf, 0, sendcount, sendtype)
        .receive(recvbuf, 0, recvcount, recvtype)
        .start(CollectiveKind.ALLTOALL);
  }

  /** Starts to send block i of sendcount items to rank i, and to receive a block from each rank. */
  public final Request iAllToAll(
      @Nullable Buffer sendbuf,
      int sendcount,
      Datatype sendtype,
      @Nullable Buffer recvbuf,
      int recvcount,
      Datatype recvtype) {
    return iAllToAll((Object) sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype);
  }

  /** Exchanges a block with each rank. Counts are in items, displacements in extents. */
  public final void allToAllv(
      @Nullable Object sendbuf,
      int[] sendcounts,
      int[] sdispls,
      Datatype sendtype,
      @Nullable Object recvbuf,
      int[] recvcounts,
      int[] rdispls,
      Datatype recvtype) {
    blocking(OpenMpi.allToAllv)
        .send(sendbuf, 0, sendcounts, sdispls, sendtype)
        .receive(recvbuf, 0, recvcounts, rdispls, recvtype)
        .run(CollectiveKind.ALLTOALLV);
  }

  /** Starts to exchange a block with each rank. Counts are in items, displacements in extents. */
  public final Request iAllToAllv(
      @Nullable Object sendbuf,
      int[] sendcounts,
      int[] sdispls,
      Datatype sendtype,
      @Nullable Object recvbuf,
      int[] recvcounts,
      int[] rdispls,
      Datatype recvtype) {
    return nonBlocking(OpenMpi.iAllToAllv)
        .send(sendbuf, 0, sendcounts, sdispls, sendtype)
        .receive(recvbuf, 0, recvcounts, rdispls, recvtype)
        .start(CollectiveKind.ALLTOALLV);
  }

  /** Starts to exchange a block with each rank. Counts are in items, displacements in extents. */
  public final Request iAllToAllv(
      @Nullable Buffer sendbuf,
      int[] sendcounts,
      int[] sdispls,
      Datatype sendtype,
      @Nullable Buffer recvbuf,
      int[] recvcounts,
      int[] rdispls,
      Datatype recvtype) {
    return iAllToAllv(
        (Object) sendbuf, sendcounts, sdispls, sendtype, recvbuf, recvcounts, rdispls, recvtype);
  }

  /** Exchanges a block of its own type with each rank, at displacements in bytes. */
  public final void allToAllw(
      @Nullable Object sendbuf,
      int[] sendcounts,
      int[] sdispls,
      Datatype[] sendtypes,
      @Nullable Object recvbuf,
      int[] recvcounts,
      int[] rdispls,
      Datatype[] recvtypes) {
    blocking(OpenMpi.allToAllw)
        .send(sendbuf, sendcounts, sdispls, sendtypes)
        .receive(recvbuf, recvcounts, rdispls, recvtypes)
        .run(CollectiveKind.ALLTOALLV);
  }

  /** Exchanges a block of its own type with each rank, at displacements in bytes. */
  public final void allToAllw(
      @Nullable Buffer sendbuf,
      int[] sendcounts,
      int[] sdispls,
      Datatype[] sendtypes,
      @Nullable Buffer recvbuf,
      int[] recvcounts,
      int[] rdispls,
      Datatype[] recvtypes) {
    allToAllw(
        (Object) sendbuf, sendcounts, sdispls, sendtypes, recvbuf, recvcounts, rdispls, recvtypes);
  }

  /** Starts to exchange a block of its own type with each rank, at displacements in bytes. */
  public final Request iAllToAllw(
      @Nullable Object sendbuf,
      int[] sendcounts,
      int[] sdispls,
      Datatype[] sendtypes,
      @Nullable Object recvbuf,
      int[] recvcounts,
      int[] rdispls,
      Datatype[] recvtypes) {
    return nonBlocking(OpenMpi.iAllToAllw)
        .send(sendbuf, sendcounts, sdispls, sendtypes)
        .receive(recvbuf, recvcounts, rdispls, recvtypes)
        .start(CollectiveKind.ALLTOALLV);
  }

  /** Starts to exchange a block of its own type with each rank, at displacements in bytes. */
  public final Request iAllToAllw(
      @Nullable Buffer sendbuf,
      int[] sendcounts,
      int[] sdispls,
      Datatype[] sendtypes,
      @Nullable Buffer recvbuf,
      int[] recvcounts,
      int[] rdispls,
      Datatype[] recvtypes) {
    return iAllToAllw(
        (Object) sendbuf, sendcounts, sdispls, sendtypes, recvbuf, recvcounts, rdispls, recvtypes);
  }

  /** Sends sendcount items to all neighbours, and receives a block from each. */
  public final void neighborAllGather(
      @Nullable Object sendbuf,
      int sendcount,
      Datatype sendtype,
      @Nullable Object recvbuf,
      int recvcount,
      Datatype recvtype) {
    blocking(OpenMpi.neighborAllGather)
        .send(sendbuf, 0, sendcount, sendtype)
        .receive(recvbuf, 0, recvcount, recvtype)
        .run(CollectiveKind.NEIGHBOR_ALLGATHER);
  }

  /** Starts to send sendcount items to all neighbours, and to receive a block from each. */
  public final Request iNeighborAllGather(
      @Nullable Object sendbuf,
      int sendcount,
      Datatype sendtype,
      @Nullable Object recvbuf,
      int recvcount,
      Datatype recvtype) {
    return nonBlocking(OpenMpi.iNeighborAllGather)
        .send(sendbuf, 0, sendcount, sendtype)
        .receive(recvbuf, 0, recvcount, recvtype)
        .start(CollectiveKind.NEIGHBOR_ALLGATHER);
  }

  /** Starts to send sendcount items to all neighbours, and to receive a block from each. */
  public final Request iNeighborAllGather(
      @Nullable Buffer sendbuf,
      int sendcount,
      Datatype sendtype,
      @Nullable Buffer recvbuf,
      int recvcount,
      Datatype recvtype) {
    return iNeighborAllGather((Object) sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype);
  }

  /** Collects recvcounts[i] items from neighbour i, at rdispls[i] extents. */
  public final void neighborAllGatherv(
      @Nullable Object sendbuf,
      int sendcount,
      Datatype sendtype,
      @Nullable Object recvbuf,
      int[] recvcounts,
      int[] rdispls,
      Datatype recvtype) {
    blocking(OpenMpi.neighborAllGatherv)
        .send(sendbuf, 0, sendcount, sendtype)
        .receive(recvbuf, 0, recvcounts, rdispls, recvtype)
        .run(CollectiveKind.NEIGHBOR_ALLGATHER);
  }

  /** Starts to collect recvcounts[i] items from neighbour i, at rdispls[i] extents. */
  public final Request iNeighborAllGatherv(
      @Nullable Object sendbuf,
      int sendcount,
      Datatype sendtype,
      @Nullable Object recvbuf,
      int[] recvcounts,
      int[] rdispls,
      Datatype recvtype) {
    return nonBlocking(OpenMpi.iNeighborAllGatherv)
        .send(sendbuf, 0, sendcount, sendtype)
        .receive(recvbuf, 0, recvcounts, rdispls, recvtype)
        .start(CollectiveKind.NEIGHBOR_ALLGATHER);
  }

  /** Starts to collect recvcounts[i] items from neighbour i, at rdispls[i] extents. */
  public final Request iNeighborAllGatherv(
      @Nullable Buffer sendbuf,
      int sendcount,
      Datatype sendtype,
      @Nullable Buffer recvbuf,
      int[] recvcounts,
      int[] rdispls,
      Datatype recvtype) {
    return iNeighborAllGatherv(
        (Object) sendbuf, sendcount, sendtype, recvbuf, recvcounts, rdispls, recvtype);
  }

  /** Exchanges a block of sendcount items with each neighbour in the topology. */
  public final void neighborAllToAll(
      @Nullable Object sendbuf,
      int sendcount,
      Datatype sendtype,
      @Nullable Object recvbuf,
      int recvcount,
      Datatype recvtype) {
    blocking(OpenMpi.neighborAllToAll)
        .send(sendbuf, 0, sendcount, sendtype)
        .receive(recvbuf, 0, recvcount, recvtype)
        .run(CollectiveKind.NEIGHBOR_ALLTOALL);
  }

  /** Starts to exchange a block of sendcount items with each neighbour in the topology. */
  public final Request iNeighborAllToAll(
      @Nullable Object sendbuf,
      int sendcount,
      Datatype sendtype,
      @Nullable Object recvbuf,
      int recvcount,
      Datatype recvtype) {
    return nonBlocking(OpenMpi.iNeighborAllToAll)
        .send(sendbuf, 0, sendcount, sendtype)
        .receive(recvbuf, 0, recvcount, recvtype)
        .start(CollectiveKind.NEIGHBOR_ALLTOALL);
  }

  /** Starts to exchange a block of sendcount items with each neighbour in the topology. */
  public final Request iNeighborAllToAll(
      @Nullable Buffer sendbuf,
      int sendcount,
      Datatype sendtype,
      @Nullable Buffer recvbuf,
      int recvcount,
      Datatype recvtype) {
    return iNeighborAllToAll((Object) sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype);
  }

  /** Exchanges blocks with the neighbours: counts in items, displacements in extents. */
  public final void neighborAllToAllv(
      @Nullable Object sendbuf,
      int[] sendcounts,
      int[] sdispls,
      Datatype sendtype,
      @Nullable Object recvbuf,
      int[] recvcounts,
      int[] rdispls,
      Datatype recvtype) {
    blocking(OpenMpi.neighborAllToAllv)
        .send(sendbuf, 0, sendcounts, sdispls, sendtype)
        .receive(recvbuf, 0, recvcounts, rdispls, recvtype)
        .run(CollectiveKind.NEIGHBOR_ALLTOALL);
  }

  /** Starts to exchange blocks with the neighbours: counts in items, displacements in extents. */
  public final Request iNeighborAllToAllv(
      @Nullable Object sendbuf,
      int[] sendcounts,
      int[] sdispls,
      Datatype sendtype,
      @Nullable Object recvbuf,
      int[] recvcounts,
      int[] rdispls,
      Datatype recvtype) {
    return nonBlocking(OpenMpi.iNeighborAllToAllv)
        .send(sendbuf, 0, sendcounts, sdispls, sendtype)
        .receive(recvbuf, 0, recvcounts, rdispls, recvtype)
        .start(CollectiveKind.NEIGHBOR_ALLTOALL);
  }

  /** Starts to exchange blocks with the neighbours: counts in items, displacements in extents. */
  public final Request iNeighborAllToAllv(
      @Nullable Buffer sendbuf,
      int[] sendcounts,
      int[] sdispls,
      Datatype sendtype,
      @Nullable Buffer recvbuf,
      int[] recvcounts,
      int[] rdispls,
      Datatype recvtype) {
    return iNeighborAllToAllv(
        (Object) sendbuf, sendcounts, sdispls, sendtype, recvbuf, recvcounts, rdispls, recvtype);
  }

  /** Combines count items from each rank, item by item, at the root. */
  public final void reduce(
      @Nullable Object sendbuf,
      @Nullable Object recvbuf,
      int count,
      Datatype type,
      Op op,
      int root) {
    blocking(OpenMpi.reduce)
        .reduce(sendbuf, 0, recvbuf, 0, count, type, op)
        .run(CollectiveKind.REDUCE, root);
  }

  /** Starts to combine count items from each rank, item by item, at the root. */
  public final Request iReduce(
      @Nullable Object sendbuf,
      @Nullable Object recvbuf,
      int count,
      Datatype type,
      Op op,
      int root) {
    return nonBlocking(OpenMpi.iReduce)
        .reduce(sendbuf, 0, recvbuf, 0, count, type, op)
        .start(CollectiveKind.REDUCE, root);
  }

  /** Starts to combine count items from each rank, item by item, at the root. */
  public final Request iReduce(
      @Nullable Buffer sendbuf,
      @Nullable Buffer recvbuf,
      int count,
      Datatype type,
      Op op,
      int root) {
    return iReduce((Object) sendbuf, recvbuf, count, type, op, root);
  }

  /** Combines count items from each rank. The result replaces the root's items. */
  public final void reduce(@Nullable Object buf, int count, Datatype type, Op op, int root) {
    blocking(OpenMpi.reduce).reduceInPlace(buf, count, type, op).run(CollectiveKind.REDUCE, root);
  }

  /** Starts to combine count items from each rank. The result replaces the root's items. */
  public final Request iReduce(@Nullable Object buf, int count, Datatype type, Op op, int root) {
    return nonBlocking(OpenMpi.iReduce)
        .reduceInPlace(buf, count, type, op)
        .start(CollectiveKind.REDUCE, root);
  }

  /** Starts to combine count items from each rank. The result replaces the root's items. */
  public final Request iReduce(@Nullable Buffer buf, int count, Datatype type, Op op, int root) {
    return iReduce((Object) buf, count, type, op, root);
  }

  /** Combines count items from each rank, item by item, at all ranks. */
  public final void allReduce(
      @Nullable Object sendbuf, @Nullable Object recvbuf, int count, Datatype type, Op op) {
    blocking(OpenMpi.allReduce)
        .reduce(sendbuf, 0, recvbuf, 0, count, type, op)
        .run(CollectiveKind.ALLREDUCE);
  }

  /** Starts to combine count items from each rank, item by item, at all ranks. */
  public final Request iAllReduce(
      @Nullable Object sendbuf, @Nullable Object recvbuf, int count, Datatype type, Op op) {
    return nonBlocking(OpenMpi.iAllReduce)
        .reduce(sendbuf, 0, recvbuf, 0, count, type, op)
        .start(CollectiveKind.ALLREDUCE);
  }

  /** Starts to combine count items from each rank, item by item, at all ranks. */
  public final Request iAllReduce(
      @Nullable Buffer sendbuf, @Nullable Buffer recvbuf, int count, Datatype type, Op op) {
    return iAllReduce((Object) sendbuf, recvbuf, count, type, op);
  }

  /** Combines count items from each rank. The result replaces every rank's items. */
  public final void allReduce(@Nullable Object buf, int count, Datatype type, Op op) {
    blocking(OpenMpi.allReduce).reduceInPlace(buf, count, type, op).run(CollectiveKind.ALLREDUCE);
  }

  /** Starts to combine count items from each rank. The result replaces every rank's items. */
  public final Request iAllReduce(@Nullable Object buf, int count, Datatype type, Op op) {
    return nonBlocking(OpenMpi.iAllReduce)
        .reduceInPlace(buf, count, type, op)
        .start(CollectiveKind.ALLREDUCE);
  }

  /** Starts to combine count items from each rank. The result replaces every rank's items. */
  public final Request iAllReduce(@Nullable Buffer buf, int count, Datatype type, Op op) {
    return iAllReduce((Object) buf, count, type, op);
  }

  /** Combines all ranks' items. Rank i gets the next counts[i] items of the result. */
  public final void reduceScatter(
      @Nullable Object sendbuf, @Nullable Object recvbuf, int[] counts, Datatype type, Op op) {
    blocking(OpenMpi.reduceScatter)
        .send(sendbuf, 0, 0, type)
        .receive(recvbuf, 0, counts, null, type)
        .with(op, type)
        .run(CollectiveKind.REDUCE_SCATTER);
  }

  /** Starts to combine all ranks' items. Rank i gets the next counts[i] items of the result. */
  public final Request iReduceScatter(
      @Nullable Object sendbuf, @Nullable Object recvbuf, int[] counts, Datatype type, Op op) {
    return nonBlocking(OpenMpi.iReduceScatter)
        .send(sendbuf, 0, 0, type)
        .receive(recvbuf, 0, counts, null, type)
        .with(op, type)
        .start(CollectiveKind.REDUCE_SCATTER);
  }

  /** Starts to combine all ranks' items. Rank i gets the next counts[i] items of the result. */
  public final Request iReduceScatter(
      @Nullable Buffer sendbuf, @Nullable Buffer recvbuf, int[] counts, Datatype type, Op op) {
    return iReduceScatter((Object) sendbuf, recvbuf, counts, type, op);
  }

  /** Reduces in place. Rank i gets its counts[i] items at the start of its buffer. */
  public final void reduceScatter(@Nullable Object buf, int[] counts, Datatype type, Op op) {
    blocking(OpenMpi.reduceScatter)
        .sendInPlace()
        .receive(buf, 0, counts, null, type)
        .with(op, type)
        .run(CollectiveKind.REDUCE_SCATTER);
  }

  /** Starts to reduce in place. Rank i gets its counts[i] items at the start of its buffer. */
  public final Request iReduceScatter(@Nullable Object buf, int[] counts, Datatype type, Op op) {
    return nonBlocking(OpenMpi.iReduceScatter)
        .sendInPlace()
        .receive(buf, 0, counts, null, type)
        .with(op, type)
        .start(CollectiveKind.REDUCE_SCATTER);
  }

  /** Starts to reduce in place. Rank i gets its counts[i] items at the start of its buffer. */
  public final Request iReduceScatter(@Nullable Buffer buf, int[] counts, Datatype type, Op op) {
    return iReduceScatter((Object) buf, counts, type, op);
  }

  /** Combines all ranks' items. Each rank gets the next count items of the result. */
  public final void reduceScatterBlock(
      @Nullable Object sendbuf, @Nullable Object recvbuf, int count, Datatype type, Op op) {
    blocking(OpenMpi.reduceScatterBlock)
        .reduce(sendbuf, 0, recvbuf, 0, count, type, op)
        .run(CollectiveKind.REDUCE_SCATTER);
  }

  /** Starts to combine all ranks' items. Each rank gets the next count items of the result. */
  public final Request iReduceScatterBlock(
      @Nullable Object sendbuf, @Nullable Object recvbuf, int count, Datatype type, Op op) {
    return nonBlocking(OpenMpi.iReduceScatterBlock)
        .reduce(sendbuf, 0, recvbuf, 0, count, type, op)
        .start(CollectiveKind.REDUCE_SCATTER);
  }

  /** Starts to combine all ranks' items. Each rank gets the next count items of the result. */
  public final Request iReduceScatterBlock(
      @Nullable Buffer sendbuf, @Nullable Buffer recvbuf, int count, Datatype type, Op op) {
    return iReduceScatterBlock((Object) sendbuf, recvbuf, count, type, op);
  }

  /** Reduces in place. Each rank gets its count items at the start of its buffer. */
  public final void reduceScatterBlock(@Nullable Object buf, int count, Datatype type, Op op) {
    blocking(OpenMpi.reduceScatterBlock)
        .reduceInPlace(buf, count, type, op)
        .run(CollectiveKind.REDUCE_SCATTER);
  }

  /** Starts to reduce in place. Each rank gets its count items at the start of its buffer. */
  public final Request iReduceScatterBlock(@Nullable Object buf, int count, Datatype type, Op op) {
    return nonBlocking(OpenMpi.iReduceScatterBlock)
        .reduceInPlace(buf, count, type, op)
        .start(CollectiveKind.REDUCE_SCATTER);
  }

  /** Starts to reduce in place. Each rank gets its count items at the start of its buffer. */
  public final Request iReduceScatterBlock(@Nullable Buffer buf, int count, Datatype type, Op op) {
    return iReduceScatterBlock((Object) buf, count, type, op);
  }

  /** Computes {@code inout = in op inout} for count items, on this rank alone. */
  public static void reduceLocal(
      @Nullable Object inbuf, @Nullable Object inoutbuf, int count, Datatype type, Op op) {
    try {
      TypeMap map = Datatype.mapOf(type);
      BufferRegion in = BufferArguments.source(new BufferRegion(), inbuf, 0, count, map);
      BufferRegion inout = BufferArguments.target(new BufferRegion(), inoutbuf, 0, count, map);
      Reducer.reduceLocal(in, inout, Op.operatorOf(op, type));
    } catch (MpiErrorException | DatatypeException failure) {
      throw Errors.raise(OpenMpi.reduceLocal, null, failure);
    }
  }

  final Communicator communicator(MpiMethod method) {
    Session.check();
    if (communicator == null) {
      throw Errors.raise(method, this, ErrorClass.COMM, "the communicator is null or was freed");
    }
    return communicator;
  }

  /** The world rank of a peer, or any rank if the handle has been freed. For reports. */
  final int worldRankOf(int peer) {
    Communicator on = communicator;
    return on == null ? Engine.ANY_SOURCE : on.peers().worldRank(peer);
  }

  final void bind(@Nullable Communicator communicator) {
    CurrentRank.current().liveHandles().replace(this.communicator, communicator);
    this.communicator = communicator;
  }

  final void creation(Request request) {
    creation = request;
  }

  /** Makes this handle, which the program never sees, the holder of a file's error handler. */
  final void holdErrhandler(Errhandler handler) {
    communicator = Communicator.self(Session.worldRank());
    errhandler = handler;
  }

  final void inheritErrhandler(Comm parent) {
    errhandler = parent.errhandler;
  }

  final Errhandler errhandler(Dialect dialect) {
    if (errhandler != null) {
      return errhandler;
    }
    return dialect == Dialect.OPEN_MPI ? MPI.ERRORS_ARE_FATAL : MPI.ERRORS_RETURN;
  }

  final CollectiveCall blocking(MpiMethod method) {
    return CollectiveCall.blocking(method, this);
  }

  final CollectiveCall nonBlocking(MpiMethod method) {
    return CollectiveCall.fresh(method, this);
  }

  final <C extends Comm> C duplicate(MpiMethod method, C blank, @Nullable Info newHints) {
    copyCacheTo(blank, newHints);
    return Creation.create(method, this, blank, Constructions::dup);
  }

  final <C extends Comm> C startDuplicate(C blank) {
    copyCacheTo(blank, null);
    return Creation.startDuplicate(this, blank);
  }

  private Creation.Recipe bridge(int localLeader, int remoteLeader, int tag) {
    return (engine, local) ->
        Constructions.intercomm(engine, local, localLeader, communicator, remoteLeader, tag);
  }

  private void copyCacheTo(Comm copy, @Nullable Info newHints) {
    attributes.copyTo(copy.attributes);
    copy.hints = newHints == null ? hints : newHints;
  }

  private boolean isPredefined() {
    return equals(MPI.COMM_WORLD) || equals(MPI.COMM_SELF);
  }

  private @Nullable Object attribute(MpiMethod method, int key) {
    communicator(method);
    Integer predefined = Attributes.predefined(key);
    return predefined != null ? predefined : attributes.get(method, this, key);
  }

  final void saveRecord(RecordWriter out) {
    out.writeReference(communicator, "communicator");
    out.writeReference(errhandler, "error handler");
    out.writeReference(hints, "hints");
    out.writeReference(creation, "request");
    attributes.save(out);
  }

  final void loadRecord(RecordReader in) {
    communicator = in.readNullable(Communicator.class);
    errhandler = in.readNullable(Errhandler.class);
    hints = in.readNullable(Info.class);
    creation = in.readNullable(Request.class);
    attributes.load(in);
  }
}
