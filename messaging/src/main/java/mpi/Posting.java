package mpi;

import io.dogear.datatype.DatatypeException;
import io.dogear.datatype.TypeMap;
import io.dogear.messaging.MpiErrorException;
import io.dogear.messaging.call.Rank;
import io.dogear.messaging.comm.Communicator;
import io.dogear.messaging.engine.Receive;
import io.dogear.messaging.engine.Send;
import io.dogear.messaging.engine.SendMode;
import org.jspecify.annotations.Nullable;

/** Starts sends and receives that go on after the call returns. */
final class Posting {
  private Posting() {}

  static Request send(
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
      rank.engine().allowBatching(true);
      return mode == SendMode.STANDARD
              && Shortcuts.send(rank, method, comm, buffer, offset, count, type, destination, tag)
          ? Request.sent(comm)
          : sendInFull(rank, method, comm, buffer, offset, count, type, destination, tag, mode);
    } finally {
      rank.engine().allowBatching(false);
      rank.exit();
    }
  }

  private static Request sendInFull(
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
    Communicator on = comm.communicator(method);
    Request request = new Request(comm);
    try {
      TypeMap map = BufferArguments.layout(method, buffer, type);
      Send send = newSend(method, on, buffer, offset, count, map, destination, tag, mode);
      request.launch(rank.engine(), send, mode == SendMode.BUFFERED);
    } catch (MpiErrorException | DatatypeException failure) {
      throw Errors.raise(method, comm, failure);
    }
    return ReturningCall.await(rank, method, request);
  }

  static Request receive(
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
      Request request = new Request(comm);
      try {
        Communicator on = comm.communicator(method);
        TypeMap map = BufferArguments.layout(method, buffer, type);
        Receive receive = newReceive(method, on, buffer, offset, count, map, source, tag);
        request.launch(rank.engine(), receive, false);
      } catch (MpiErrorException | DatatypeException failure) {
        throw Errors.raise(method, comm, failure);
      }
      return ReturningCall.await(rank, method, request);
    } finally {
      rank.exit();
    }
  }

  /** A send that is ready to start, or null if it goes to PROC_NULL. */
  static @Nullable Send newSend(
      MpiMethod method,
      Communicator on,
      @Nullable Object buffer,
      int offset,
      int count,
      TypeMap type,
      int destination,
      int tag,
      SendMode mode) {
    if (destination == MPI.PROC_NULL) {
      return null;
    }
    Send send = Session.INSTANCE.operations.send();
    Envelopes.address(send, method, on, destination, tag, mode);
    BufferArguments.source(send.region(), buffer, offset, count, type);
    return send;
  }

  /** A receive that is ready to start, or null if it comes from PROC_NULL. */
  static @Nullable Receive newReceive(
      MpiMethod method,
      Communicator on,
      @Nullable Object buffer,
      int offset,
      int count,
      TypeMap type,
      int source,
      int tag) {
    if (source == MPI.PROC_NULL) {
      return null;
    }
    Receive receive = Session.INSTANCE.operations.receive();
    Envelopes.address(receive, method, on, source, tag);
    BufferArguments.target(receive.region(), buffer, offset, count, type);
    return receive;
  }
}
