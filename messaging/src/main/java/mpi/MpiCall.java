package mpi;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.messaging.MpiErrorException;
import io.dogear.messaging.call.Call;
import io.dogear.messaging.engine.Operation;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What remains of an MPI method while it waits, with what it needs to report an error. */
abstract class MpiCall implements Call {
  private String method = "";
  private @Nullable Comm comm;

  /** Names the call. Reused calls mostly keep their values, and skip the collector's barriers. */
  @SuppressWarnings("ReferenceEquality")
  final void begin(String method, @Nullable Comm comm) {
    if (this.method != method) {
      this.method = method;
    }
    if (this.comm != comm) {
      this.comm = comm;
    }
  }

  @Override
  public final String name() {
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
    out.writeString(method);
    out.writeReference(comm, "communicator");
  }

  @Override
  public void loadRecord(RecordReader in) {
    method = in.readString();
    comm = in.readNullable(Comm.class);
  }
}
