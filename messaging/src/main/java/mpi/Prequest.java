package mpi;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.datatype.DatatypeException;
import io.dogear.datatype.Primitive;
import io.dogear.datatype.TypeMap;
import io.dogear.messaging.ErrorClass;
import io.dogear.messaging.MpiErrorException;
import io.dogear.messaging.call.Rank;
import io.dogear.messaging.comm.Communicator;
import io.dogear.messaging.engine.Engine;
import io.dogear.messaging.engine.Operation;
import io.dogear.messaging.engine.SendMode;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A send or receive whose arguments are fixed once, and that is started any number of times. */
public final class Prequest extends Request {
  /** A mode's place here is its number in a record. */
  private static final List<SendMode> MODES =
      List.of(SendMode.STANDARD, SendMode.SYNCHRONOUS, SendMode.BUFFERED);

  private MpiMethod method = OpenMpi.send;
  private @Nullable Communicator on;
  private @Nullable Object buffer;
  private int offset;
  private int count;
  private TypeMap type = TypeMap.of(Primitive.BYTE);
  private int peer;
  private int tag;

  /** Null for a receive. */
  private @Nullable SendMode mode;

  Prequest() {}

  Prequest(Comm comm) {
    super(comm);
  }

  static Prequest of(
      MpiMethod method,
      Comm comm,
      @Nullable Object buffer,
      int offset,
      int count,
      Datatype type,
      int peer,
      int tag,
      @Nullable SendMode mode) {
    Prequest request = new Prequest(comm);
    request.method = method;
    request.on = comm.communicator(method);
    request.buffer = buffer;
    request.offset = offset;
    request.count = count;
    request.peer = peer;
    request.tag = tag;
    request.mode = mode;
    Rank rank = Session.enter();
    try {
      request.type = BufferArguments.layout(method, buffer, type);
      // Bad arguments are reported where the program gave them.
      request.newOperation();
    } catch (MpiErrorException | DatatypeException failure) {
      throw Errors.raise(method, comm, failure);
    } finally {
      rank.exit();
    }
    return request;
  }

  /** Starts the operation, which must not be under way. */
  public void start() {
    startEach(OpenMpi.start, this);
  }

  /** Starts the operation, which must not be under way. */
  public void Start() {
    startEach(MpiJava.Start, this);
  }

  /** Starts the requests, in order. */
  public static void startAll(Prequest[] requests) {
    startEach(OpenMpi.startAll, requests);
  }

  /** Starts the requests, in order. */
  public static void Startall(Prequest[] requests) {
    startEach(MpiJava.Startall, requests);
  }

  private static void startEach(MpiMethod method, @Nullable Prequest... requests) {
    Rank rank = Session.enter();
    try {
      for (Prequest request : requests) {
        if (request != null) {
          request.restart(rank.engine(), method);
        }
      }
      ReturningCall.await(rank, method, true);
    } finally {
      rank.exit();
    }
  }

  private void restart(Engine engine, MpiMethod method) {
    if (on == null || isActive()) {
      throw Errors.raise(
          method,
          comm(),
          ErrorClass.REQUEST,
          on == null ? "the request was freed" : "the request is still active: wait for it first");
    }
    try {
      // A new operation each time, as a buffered send may outlive the wait for it.
      launch(engine, newOperation(), mode == SendMode.BUFFERED);
    } catch (MpiErrorException | DatatypeException failure) {
      throw Errors.raise(method, comm(), failure);
    }
  }

  private @Nullable Operation newOperation() {
    Communicator communicator = Objects.requireNonNull(on);
    return mode == null
        ? Posting.newReceive(method, communicator, buffer, offset, count, type, peer, tag)
        : Posting.newSend(method, communicator, buffer, offset, count, type, peer, tag, mode);
  }

  @Override
  boolean isStartable() {
    return on != null;
  }

  /** Frees this request, so that it cannot be started again. An operation under way carries on. */
  @Override
  public void free() {
    super.free();
    on = null;
    buffer = null;
  }

  @Override
  void saveRecord(RecordWriter out) {
    super.saveRecord(out);
    out.writeString(method.name());
    out.writeReference(on, "communicator");
    out.writeReference(buffer, "buffer");
    out.writeReference(type, "datatype");
    out.writeInt(offset);
    out.writeInt(count);
    out.writeInt(peer);
    out.writeInt(tag);
    out.writeInt(mode == null ? -1 : MODES.indexOf(mode));
  }

  @Override
  void loadRecord(RecordReader in) {
    super.loadRecord(in);
    method = MpiMethod.read(in);
    on = in.readNullable(Communicator.class);
    buffer = in.readReference();
    type = in.read(TypeMap.class);
    offset = in.readInt();
    count = in.readInt();
    peer = in.readInt();
    tag = in.readInt();
    int number = in.readInt();
    if (number < -1 || number >= MODES.size()) {
      throw in.malformed(number + " is not a send mode");
    }
    mode = number < 0 ? null : MODES.get(number);
  }
}
