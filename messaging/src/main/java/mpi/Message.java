package mpi;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.datatype.DatatypeException;
import io.dogear.messaging.ErrorClass;
import io.dogear.messaging.MpiErrorException;
import io.dogear.messaging.call.Rank;
import io.dogear.messaging.engine.Receive;
import io.dogear.messaging.engine.UnexpectedMessage;
import java.nio.Buffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A message that a matched probe has set aside, so that no other receive can take it. */
public final class Message {
  private @Nullable Comm comm;
  private @Nullable UnexpectedMessage claimed;

  /** A null message, for a probe to fill. */
  public Message() {}

  /** Whether this holds no message. */
  public boolean isNull() {
    return comm == null;
  }

  /** Whether this is the result of probing {@link MPI#PROC_NULL}. */
  public boolean isNoProc() {
    return comm != null && claimed == null;
  }

  /** Waits for a matching message, sets it aside in this handle, and returns its status. */
  public Status mProbe(int source, int tag, Comm comm) {
    return Objects.requireNonNull(ProbeCall.probe(OpenMpi.mProbe, comm, source, tag, true, this));
  }

  /** Sets a matching message aside and returns its status, or returns null if none has arrived. */
  public @Nullable Status imProbe(int source, int tag, Comm comm) {
    return ProbeCall.probe(OpenMpi.imProbe, comm, source, tag, false, this);
  }

  /** Receives the message, of at most count items, and makes this a null handle. */
  public Status mRecv(@Nullable Object buf, int count, Datatype type) {
    Rank rank = Session.enter();
    try {
      Request request = start(rank, OpenMpi.mRecv, buf, count, type);
      Completion call = new Completion(Completion.Form.RECEIVE_MATCHED, request);
      return (Status) Objects.requireNonNull(rank.await(call));
    } finally {
      rank.exit();
    }
  }

  /** Starts to receive the message, of at most count items, and makes this a null handle. */
  public Request imRecv(@Nullable Object buf, int count, Datatype type) {
    Rank rank = Session.enter();
    try {
      return ReturningCall.await(
          rank, OpenMpi.imRecv, start(rank, OpenMpi.imRecv, buf, count, type));
    } finally {
      rank.exit();
    }
  }

  /** Starts to receive the message, of at most count items, and makes this a null handle. */
  public Request imRecv(@Nullable Buffer buf, int count, Datatype type) {
    return imRecv((Object) buf, count, type);
  }

  void hold(Comm comm, @Nullable UnexpectedMessage claimed) {
    this.comm = comm;
    this.claimed = claimed;
    Session.addUncollected(claimed == null ? 0 : 1);
  }

  private Request start(
      Rank rank, MpiMethod method, @Nullable Object buf, int count, Datatype type) {
    if (comm == null) {
      throw Errors.raise(
          method,
          null,
          ErrorClass.REQUEST,
          "the message is null: get a message from a matched probe (mProbe or imProbe) first");
    }
    Receive receive = null;
    if (claimed != null) {
      try {
        receive = new Receive();
        BufferArguments.target(receive.region(), buf, 0, count, Datatype.mapOf(type));
        rank.engine().start(receive, claimed);
        Session.addUncollected(-1);
      } catch (MpiErrorException | DatatypeException failure) {
        throw Errors.raise(method, comm, failure);
      }
    }
    Request request = new Request(comm, receive);
    comm = null;
    claimed = null;
    return request;
  }

  void saveRecord(RecordWriter out) {
    out.writeReference(comm, "communicator");
    out.writeReference(claimed, "message");
  }

  void loadRecord(RecordReader in) {
    comm = in.readNullable(Comm.class);
    claimed = in.readNullable(UnexpectedMessage.class);
  }
}
