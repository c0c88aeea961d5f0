package mpi;

import static java.util.Objects.requireNonNull;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.datatype.DatatypeException;
import io.dogear.messaging.MpiErrorException;
import io.dogear.messaging.call.Rank;
import io.dogear.messaging.collective.MismatchDetector;
import io.dogear.messaging.comm.Communicator;
import io.dogear.messaging.engine.AwaitedPeer;
import io.dogear.messaging.engine.Engine;
import io.dogear.messaging.rma.WindowCreation;
import io.dogear.messaging.rma.WindowMemory;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What remains of a constructor of {@link Win}: it waits for the window, and binds the handle. */
final class WindowCreatingCall extends MpiCall {
  private @Nullable Win win;
  private @Nullable WindowCreation task;

  WindowCreatingCall() {}

  /** Makes the window. The handle is complete but for that, as a restart finishes only the call. */
  static void create(Win win, Comm parent, Supplier<WindowMemory> memory) {
    Rank rank = Session.enter();
    try {
      Communicator on = parent.communicator(OpenMpi.Win);
      WindowCreatingCall call = new WindowCreatingCall();
      call.begin(OpenMpi.Win, parent);
      call.win = win;
      try {
        call.task = WindowCreation.start(rank.engine(), on, memory.get());
      } catch (MpiErrorException | DatatypeException failure) {
        // The other ranks have counted this call, and would wait for ever.
        MismatchDetector.refuse(rank.engine(), on, failure);
        throw call.raise(failure);
      }
      rank.serveWindows();
      rank.await(call);
    } finally {
      rank.exit();
    }
  }

  @Override
  public boolean isDone(Engine engine) {
    return requireNonNull(task).isComplete();
  }

  @Override
  public List<AwaitedPeer> awaitedPeers() {
    return requireNonNull(task).awaitedPeers(comm()::worldRankOf);
  }

  @Override
  public @Nullable Object finish() {
    WindowCreation done = requireNonNull(task);
    check(done);
    requireNonNull(win).bind(done.window());
    return null;
  }

  @Override
  public void saveRecord(RecordWriter out) {
    super.saveRecord(out);
    out.writeReference(win, "window");
    out.writeReference(task, "creation");
  }

  @Override
  public void loadRecord(RecordReader in) {
    super.loadRecord(in);
    win = in.read(Win.class);
    task = in.read(WindowCreation.class);
  }
}
