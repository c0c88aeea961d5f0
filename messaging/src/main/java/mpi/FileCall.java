package mpi;

import static java.util.Objects.requireNonNull;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.datatype.DatatypeException;
import io.dogear.messaging.MpiErrorException;
import io.dogear.messaging.call.Rank;
import io.dogear.messaging.engine.AwaitedPeer;
import io.dogear.messaging.engine.Engine;
import io.dogear.messaging.file.FileOperation;
import io.dogear.messaging.file.IndependentAccess;
import io.dogear.messaging.file.SharedFile;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A method of {@link File} that starts an operation, or waits for one. */
final class FileCall extends MpiCall {
  /** Starts the method's operation. */
  interface Starter {
    FileOperation start(Engine engine, SharedFile file);
  }

  private @Nullable File handle;
  private @Nullable FileOperation operation;

  /** What the method returns, if it does not wait for its operation to end. */
  private @Nullable Request request;

  /** Starts an operation and waits for it. The result is that of {@link #finish}. */
  static Object run(MpiMethod method, File handle, Starter starter) {
    Rank rank = Session.enter();
    try {
      return requireNonNull(rank.await(launch(rank, method, handle, starter)));
    } finally {
      rank.exit();
    }
  }

  /** Starts an operation, and returns its request. */
  static Request start(MpiMethod method, File handle, Starter starter) {
    Rank rank = Session.enter();
    try {
      FileCall call = launch(rank, method, handle, starter);
      call.request = new Request(call.comm(), call.operation);
      return (Request) requireNonNull(rank.await(call));
    } finally {
      rank.exit();
    }
  }

  private static FileCall launch(Rank rank, MpiMethod method, File handle, Starter starter) {
    FileCall call = new FileCall();
    call.begin(method, handle.errors());
    call.handle = handle;
    try {
      call.operation = starter.start(rank.engine(), handle.file(method));
    } catch (MpiErrorException | DatatypeException failure) {
      throw call.raise(failure);
    }
    return call;
  }

  @Override
  public boolean isDone(Engine engine) {
    FileOperation started = requireNonNull(operation);
    return started.isComplete() || (request != null && started.isUnderWay());
  }

  @Override
  public List<AwaitedPeer> awaitedPeers() {
    FileOperation started = operation;
    return started == null ? List.of() : started.awaitedPeers(comm()::worldRankOf);
  }

  @Override
  public Object finish() {
    if (request != null) {
      return request;
    }
    FileOperation done = requireNonNull(operation);
    File file = requireNonNull(handle);
    if (method() == OpenMpi.File || method() == OpenMpi.close) {
      file.openedOrClosed();
    }
    check(done);
    if (method() == OpenMpi.File) {
      return file;
    }
    return method() == OpenMpi.getPositionShared
        ? (Object) ((IndependentAccess) done).position()
        : Status.after(done, method());
  }

  @Override
  public void saveRecord(RecordWriter out) {
    super.saveRecord(out);
    out.writeReference(handle, "file");
    out.writeReference(operation, "operation");
    out.writeReference(request, "request");
  }

  @Override
  public void loadRecord(RecordReader in) {
    super.loadRecord(in);
    handle = in.read(File.class);
    operation = in.read(FileOperation.class);
    request = in.readNullable(Request.class);
  }
}
