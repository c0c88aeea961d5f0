package mpi;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.messaging.MpiErrorException;
import io.dogear.messaging.call.Rank;
import io.dogear.messaging.collective.MismatchDetector;
import io.dogear.messaging.collective.construct.Construction;
import io.dogear.messaging.collective.construct.Constructions;
import io.dogear.messaging.comm.Communicator;
import io.dogear.messaging.dialect.Dialect;
import io.dogear.messaging.engine.AwaitedPeer;
import io.dogear.messaging.engine.Engine;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A call that makes a communicator, and fills a blank handle with it. */
class Creation extends MpiCall {
  /** Starts making a communicator from a parent. */
  interface Recipe {
    Construction start(Engine engine, Communicator parent);
  }

  private @Nullable Construction task;
  private @Nullable Comm handle;

  /** Open MPI's methods give a null handle to a rank that is left out. */
  static <C extends Comm> C create(MpiMethod method, Comm parent, C blank, Recipe recipe) {
    return Objects.requireNonNull(createOrNull(method, parent, blank, recipe));
  }

  /** mpiJava's methods give null to a rank that is left out. */
  static <C extends Comm> @Nullable C createOrNull(
      MpiMethod method, Comm parent, C blank, Recipe recipe) {
    Rank rank = Session.enter();
    try {
      Creation call = new Creation();
      call.begin(method, parent, blank);
      call.follow(start(rank, method, parent, recipe));
      return rank.await(call) == null ? null : blank;
    } finally {
      rank.exit();
    }
  }

  /** Starts a duplicate, which can be used once its request is complete. */
  static <C extends Comm> C startDuplicate(Comm parent, C blank) {
    Rank rank = Session.enter();
    try {
      Construction task = start(rank, OpenMpi.iDup, parent, Constructions::dup);
      blank.inheritErrhandler(parent);
      blank.bind(task.result());
      blank.creation(new Request(parent, task));
      return ReturningCall.await(rank, OpenMpi.iDup, blank);
    } finally {
      rank.exit();
    }
  }

  final void begin(MpiMethod method, Comm parent, Comm blank) {
    begin(method, parent);
    blank.inheritErrhandler(parent);
    handle = blank;
  }

  final void follow(Construction started) {
    task = started;
  }

  private static Construction start(Rank rank, MpiMethod method, Comm parent, Recipe recipe) {
    Communicator on = parent.communicator(method);
    long before = on.collectives();
    try {
      return recipe.start(rank.engine(), on);
    } catch (MpiErrorException failure) {
      // The other ranks have counted this call, except for createGroup, which only some make.
      if (on.collectives() == before && method != OpenMpi.createGroup) {
        MismatchDetector.refuse(rank.engine(), on, failure);
      }
      throw Errors.raise(method, parent, failure);
    }
  }

  @Override
  public boolean isDone(Engine engine) {
    return Objects.requireNonNull(task).isComplete();
  }

  @Override
  public List<AwaitedPeer> awaitedPeers() {
    Construction started = task;
    return started == null ? List.of() : started.awaitedPeers(comm()::worldRankOf);
  }

  @Override
  public @Nullable Object finish() {
    Construction done = Objects.requireNonNull(task);
    check(done);
    Comm made = Objects.requireNonNull(handle);
    made.bind(done.result());
    return made.isNull() && method().dialect() == Dialect.MPI_JAVA ? null : made;
  }

  @Override
  public void saveRecord(RecordWriter out) {
    super.saveRecord(out);
    out.writeReference(task, "construction");
    out.writeReference(handle, "new communicator");
  }

  @Override
  public void loadRecord(RecordReader in) {
    super.loadRecord(in);
    task = in.readNullable(Construction.class);
    handle = in.read(Comm.class);
  }
}
