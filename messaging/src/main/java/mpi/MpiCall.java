package mpi;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.messaging.MpiErrorException;
import io.dogear.messaging.call.Call;
import io.dogear.messaging.engine.Operation;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What remains of an MPI method while it waits, with what it needs to report an error.
 *
 * <p>A method that communicates ends in one {@code Rank.await} and does nothing after it, because a
 * restarted program gets the result of the saved call without this package's frames.
 */
abstract class MpiCall implements Call {
  private MpiMethod method = OpenMpi.send;
  private @Nullable Comm comm;

  /** A reused call mostly keeps its values, and not storing them again saves the write barriers. */
  @SuppressWarnings("ReferenceEquality")
  final void begin(MpiMethod method, @Nullable Comm comm) {
    if (this.method != method) {
      this.method = method;
    }
    if (this.comm != comm) {
      this.comm = comm;
    }
  }

  @Override
  public final String name() {
    return method.name();
  }

  @Override
  public final boolean needsMessage() {
    return true;
  }

  final MpiMethod method() {
    return method;
  }

  final Comm comm() {
    return Objects.requireNonNull(comm);
  }

  final MPIException raise(RuntimeException failure) {
    return Errors.raise(method, comm, failure);
  }

  /** Reports the failure of a completed operation, if it had one. */
  final void check(Operation operation) {
    MpiErrorException failure = operation.failure();
    if (failure != null) {
      throw raise(failure);
    }
  }

  @Override
  public void saveRecord(RecordWriter out) {
    out.writeString(method.name());
    out.writeReference(comm, "communicator");
  }

  @Override
  public void loadRecord(RecordReader in) {
    method = MpiMethod.read(in);
    comm = in.readNullable(Comm.class);
  }
}
