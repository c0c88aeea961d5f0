package mpi;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.datatype.DatatypeException;
import io.dogear.messaging.MpiErrorException;
import io.dogear.messaging.call.Rank;
import io.dogear.messaging.comm.Communicator;
import io.dogear.messaging.engine.AwaitedPeer;
import io.dogear.messaging.engine.CompletionOutlook;
import io.dogear.messaging.engine.Engine;
import io.dogear.messaging.engine.Operation;
import io.dogear.messaging.engine.Receive;
import io.dogear.messaging.engine.Send;
import io.dogear.messaging.engine.SendMode;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A blocking send, receive, or both. One instance serves all calls that do not overlap. */
final class BlockingCall extends MpiCall {

  private Send send = new Send();
  private Receive receive = new Receive();
  private boolean sending;
  private boolean receiving;
  private boolean givesStatus;
  private boolean busy;

  static void send(
      MpiMethod method,
      Comm comm,
      @Nullable Object buffer,
      int offset,
      int count,
      Datatype type,
      int destination,
      int tag,
      SendMode mode) {
    Rank rank = Session.enter();
    try {
      if (mode != SendMode.STANDARD
          || !Shortcuts.send(rank, method, comm, buffer, offset, count, type, destination, tag)) {
        sendInFull(rank, method, comm, buffer, offset, count, type, destination, tag, mode);
      }
    } finally {
      rank.exit();
    }
  }

  private static void sendInFull(
      Rank rank,
      MpiMethod method,
      Comm comm,
      @Nullable Object buffer,
      int offset,
      int count,
      Datatype type,
      int destination,
      int tag,
      SendMode mode) {
    BlockingCall call = claim(method, comm, false);
    try {
      call.prepareSend(buffer, offset, count, type, destination, tag, mode);
      call.start(rank.engine());
    } catch (MpiErrorException | DatatypeException failure) {
      throw call.refuse(failure);
    }
    rank.await(call);
  }

  static Status receive(
      MpiMethod method,
      Comm comm,
      @Nullable Object buffer,
      int offset,
      int count,
      Datatype type,
      int source,
      int tag) {
    Rank rank = Session.enter();
    try {
      if (Shortcuts.receive(rank, method, comm, buffer, offset, count, type, source, tag)) {
        return Shortcuts.status(rank, method, type);
      }
      return receiveInFull(rank, method, comm, buffer, offset, count, type, source, tag);
    } finally {
      rank.exit();
    }
  }

  private static Status receiveInFull(
      Rank rank,
      MpiMethod method,
      Comm comm,
      @Nullable Object buffer,
      int offset,
      int count,
      Datatype type,
      int source,
      int tag) {
    BlockingCall call = claim(method, comm, true);
    try {
      call.prepareReceive(buffer, offset, count, type, source, tag);
      call.start(rank.engine());
    } catch (MpiErrorException | DatatypeException failure) {
      throw call.refuse(failure);
    }
    return (Status) Objects.requireNonNull(rank.await(call));
  }

  /** Both at once. In {@link SendMode#BUFFERED} the receive may overwrite the data being sent. */
  static Status exchange(
      MpiMethod method,
      Comm comm,
      SendMode mode,
      @Nullable Object out,
      int outOffset,
      int outCount,
      Datatype outType,
      int destination,
      int outTag,
      @Nullable Object in,
      int inOffset,
      int inCount,
      Datatype inType,
      int source,
      int inTag) {
    Rank rank = Session.enter();
    try {
      BlockingCall call = claim(method, comm, true);
      try {
        call.prepareSend(out, outOffset, outCount, outType, destination, outTag, mode);
        call.prepareReceive(in, inOffset, inCount, inType, source, inTag);
        call.start(rank.engine());
      } catch (MpiErrorException | DatatypeException failure) {
        throw call.refuse(failure);
      }
      return (Status) Objects.requireNonNull(rank.await(call));
    } finally {
      rank.exit();
    }
  }

  private static BlockingCall claim(MpiMethod method, Comm comm, boolean givesStatus) {
    BlockingCall shared = Session.INSTANCE.blockingCall;
    BlockingCall call = shared.busy ? new BlockingCall() : shared;
    call.begin(method, comm);
    call.givesStatus = givesStatus;
    return call;
  }

  private void prepareSend(
      @Nullable Object buffer,
      int offset,
      int count,
      Datatype type,
      int destination,
      int tag,
      SendMode mode) {
    Communicator on = comm().communicator(method());
    if (destination != MPI.PROC_NULL) {
      Envelopes.address(send, method(), on, destination, tag, mode);
      BufferArguments.source(
          send.region(), buffer, offset, count, BufferArguments.layout(method(), buffer, type));
      sending = true;
    }
  }

  private void prepareReceive(
      @Nullable Object buffer, int offset, int count, Datatype type, int source, int tag) {
    Communicator on = comm().communicator(method());
    if (source != MPI.PROC_NULL) {
      Envelopes.address(receive, method(), on, source, tag);
      BufferArguments.target(
          receive.region(), buffer, offset, count, BufferArguments.layout(method(), buffer, type));
      receiving = true;
    }
  }

  private void start(Engine engine) {
    busy = true;
    if (sending) {
      engine.start(send);
    }
    if (receiving) {
      engine.start(receive);
    }
  }

  private MPIException refuse(RuntimeException failure) {
    release();
    return raise(failure);
  }

  private void release() {
    if (sending) {
      send.region().clear();
    }
    if (receiving) {
      receive.region().clear();
    }
    sending = false;
    receiving = false;
    busy = false;
  }

  @Override
  public boolean isDone(Engine engine) {
    return (!sending || send.isComplete()) && (!receiving || receive.isComplete());
  }

  @Override
  public CompletionOutlook outlook(Engine engine) {
    return outlook(engine, sending, send).and(outlook(engine, receiving, receive));
  }

  private CompletionOutlook outlook(Engine engine, boolean used, Operation operation) {
    return used ? FinalizeWaits.outlook(engine, comm(), operation) : CompletionOutlook.OPEN;
  }

  @Override
  public void giveUp(Engine engine) {
    boolean unreceived = outlook(engine, sending, send) == CompletionOutlook.NONE;
    FinalizeWaits.giveUp(engine, comm(), unreceived ? send : receive);
  }

  @Override
  public void withdraw(Engine engine) {
    if (sending) {
      engine.cancel(send);
    }
    if (receiving) {
      engine.cancel(receive);
    }
    if (isDone(engine)) {
      release();
    }
  }

  @Override
  public List<AwaitedPeer> awaitedPeers() {
    List<AwaitedPeer> peers = new ArrayList<>();
    if (receiving) {
      peers.addAll(receive.awaitedPeers(comm()::worldRankOf));
    }
    if (sending) {
      peers.addAll(send.awaitedPeers(comm()::worldRankOf));
    }
    return peers;
  }

  @Override
  public @Nullable Object finish() {
    try {
      if (sending) {
        check(send);
      }
      if (receiving) {
        check(receive);
        return Status.of(receive, method());
      }
      return givesStatus ? Status.fromNobody() : null;
    } finally {
      release();
    }
  }

  @Override
  public void saveRecord(RecordWriter out) {
    super.saveRecord(out);
    out.writeBoolean(givesStatus);
    out.writeReference(sending ? send : null, "send");
    out.writeReference(receiving ? receive : null, "receive");
  }

  @Override
  public void loadRecord(RecordReader in) {
    super.loadRecord(in);
    givesStatus = in.readBoolean();
    Send savedSend = in.readNullable(Send.class);
    Receive savedReceive = in.readNullable(Receive.class);
    sending = savedSend != null;
    receiving = savedReceive != null;
    send = Objects.requireNonNullElse(savedSend, send);
    receive = Objects.requireNonNullElse(savedReceive, receive);
  }
}
