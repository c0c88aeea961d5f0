package mpi;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.datatype.TypeMap;
import io.dogear.messaging.ErrorClass;
import io.dogear.messaging.MpiErrorException;
import io.dogear.messaging.dialect.Dialect;
import io.dogear.messaging.engine.CompositeOperation;
import io.dogear.messaging.engine.Operation;
import io.dogear.messaging.engine.Receive;

/** What a receive, a probe or a completed request has to tell. */
public class Status implements Freeable {
  /** The sender's rank. */
  public int source = MPI.ANY_SOURCE;

  /** The message's tag. */
  public int tag = MPI.ANY_TAG;

  /** The request's place in the array given to an "any" or "some" method. */
  public int index = MPI.UNDEFINED;

  /** The number of items received. Only mpiJava's receives, waits and tests set it. */
  public int count;

  /** The number of primitive values received. Only mpiJava's receives, waits and tests set it. */
  public int numEls;

  /** The size of the message in bytes, or {@link MPI#UNDEFINED} if that does not fit an int. */
  public int countInBytes;

  private long bytes;
  private int error;
  private boolean cancelled;

  /** The status of no message. */
  public Status() {}

  static Status empty() {
    return new Status();
  }

  static Status fromNobody() {
    Status status = new Status();
    status.source = MPI.PROC_NULL;
    return status;
  }

  static Status of(Receive receive, MpiMethod method) {
    TypeMap type = receive.region().type();
    return of(receive.source(), receive.tag(), receive.receivedBytes(), type, method);
  }

  static Status of(int source, int tag, long bytes, TypeMap type, MpiMethod method) {
    Status status = of(source, tag, bytes);
    if (method.dialect() == Dialect.MPI_JAVA) {
      status.count = status.items(type);
      status.numEls = narrow(type.elementsIn(status.bytes));
    }
    return status;
  }

  static Status of(int source, int tag, long bytes) {
    Status status = new Status();
    status.source = source;
    status.tag = tag;
    status.bytes = bytes;
    status.countInBytes = narrow(bytes);
    return status;
  }

  /** The status of a completed operation of any kind. */
  static Status after(Operation operation, MpiMethod method) {
    Status status =
        operation instanceof Receive receive && !receive.isCancelled()
            ? of(receive, method)
            : empty();
    if (operation instanceof CompositeOperation task) {
      status.bytes = task.statusBytes();
      status.countInBytes = narrow(status.bytes);
    }
    MpiErrorException failure = operation.failure();
    status.error = failure == null ? MPI.SUCCESS : failure.errorClass().code();
    status.cancelled = operation.isCancelled();
    return status;
  }

  /** The sender's rank. */
  public int getSource() {
    return source;
  }

  /** The message's tag. */
  public int getTag() {
    return tag;
  }

  /** {@link MPI#SUCCESS}, or the class of the operation's error. */
  public int getError() {
    return error;
  }

  /** The request's place in the array given to an "any" or "some" method. */
  public int getIndex() {
    return index;
  }

  /** How many items of a type the message holds, or {@link MPI#UNDEFINED} if it ends inside one. */
  public int getCount(Datatype type) {
    return items(Datatype.mapOf(OpenMpi.getCount, type));
  }

  /** How many items of a type the message holds, or {@link MPI#UNDEFINED} if it ends inside one. */
  public int Get_count(Datatype type) {
    return items(Datatype.mapOf(MpiJava.Get_count, type));
  }

  /** How many primitive values the message holds, or {@code UNDEFINED} if it ends inside one. */
  public int getElements(Datatype type) {
    return narrow(Datatype.mapOf(OpenMpi.getElements, type).elementsIn(bytes));
  }

  /** How many primitive values the message holds, or {@code UNDEFINED} if it ends inside one. */
  public int Get_elements(Datatype type) {
    return narrow(Datatype.mapOf(MpiJava.Get_elements, type).elementsIn(bytes));
  }

  /** How many primitive values the message holds, as a number that may not fit an int. */
  public Count getElementsX(Datatype type) {
    long elements = Datatype.mapOf(OpenMpi.getElementsX, type).elementsIn(bytes);
    return new Count(elements < 0 ? MPI.UNDEFINED : elements);
  }

  /** Makes this the status of a message of this many primitive values of a type. */
  public void setElements(Datatype type, int elements) {
    setElementsX(type, new Count(elements));
  }

  /** Makes this the status of a message of this many primitive values, which may exceed an int. */
  public void setElementsX(Datatype type, Count elements) {
    TypeMap map = Datatype.mapOf(OpenMpi.setElements, type);
    long wanted = elements.getCount();
    if (wanted < 0) {
      throw Errors.raise(
          OpenMpi.setElements, null, ErrorClass.COUNT, "the count is negative: " + wanted);
    }
    long perItem = map.elementsIn(map.size());
    bytes = perItem == 0 ? 0 : wanted / perItem * map.size() + wanted % perItem;
    while (perItem > 0 && map.elementsIn(bytes) != wanted) {
      bytes++;
    }
  }

  /** Whether the operation was cancelled. */
  public boolean isCancelled() {
    return cancelled;
  }

  /** Whether the operation was cancelled. */
  public boolean Test_cancelled() {
    return cancelled;
  }

  /** Sets whether the operation counts as cancelled. */
  public void setCancelled(boolean cancelled) {
    this.cancelled = cancelled;
  }

  /** Does nothing, since a status holds no resource. */
  @Override
  public void free() {}

  private int items(TypeMap type) {
    long size = type.size();
    if (size == 0) {
      return 0;
    }
    return bytes % size == 0 ? narrow(bytes / size) : MPI.UNDEFINED;
  }

  private static int narrow(long number) {
    return number < 0 || number > Integer.MAX_VALUE ? MPI.UNDEFINED : (int) number;
  }

  void saveRecord(RecordWriter out) {
    out.writeInt(source);
    out.writeInt(tag);
    out.writeInt(index);
    out.writeInt(count);
    out.writeInt(numEls);
    out.writeInt(countInBytes);
    out.writeLong(bytes);
    out.writeInt(error);
    out.writeBoolean(cancelled);
  }

  void loadRecord(RecordReader in) {
    source = in.readInt();
    tag = in.readInt();
    index = in.readInt();
    count = in.readInt();
    numEls = in.readInt();
    countInBytes = in.readInt();
    bytes = in.readLong();
    error = in.readInt();
    cancelled = in.readBoolean();
  }
}
