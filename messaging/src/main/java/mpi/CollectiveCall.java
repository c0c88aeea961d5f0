package mpi;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.datatype.DatatypeException;
import io.dogear.datatype.TypeMap;
import io.dogear.datatype.buffer.BufferRegion;
import io.dogear.messaging.ErrorClass;
import io.dogear.messaging.MpiErrorException;
import io.dogear.messaging.call.Rank;
import io.dogear.messaging.collective.BlockArguments;
import io.dogear.messaging.collective.Collective;
import io.dogear.messaging.collective.CollectiveKind;
import io.dogear.messaging.engine.AwaitedPeer;
import io.dogear.messaging.engine.Engine;
import io.dogear.messaging.reduce.ReduceOperator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Takes a collective's arguments, one side at a time, and runs or starts it.
 *
 * <p>A rank may pass anything for a side that it does not use. So a bad argument only leaves its
 * side unset, and is reported if the collective then turns out to need it.
 */
final class CollectiveCall extends MpiCall {
  private Collective task;
  private @Nullable ReduceOperator operator;

  private boolean busy;

  CollectiveCall() {
    this(Session.INSTANCE.operations.collective());
  }

  CollectiveCall(Collective task) {
    this.task = task;
  }

  static CollectiveCall blocking(MpiMethod method, Comm comm) {
    CollectiveCall shared = Session.INSTANCE.collectiveCall;
    if (!Session.onMainThread() || shared.busy) {
      return fresh(method, comm);
    }
    comm.communicator(method);
    shared.begin(method, comm);
    return shared;
  }

  static CollectiveCall fresh(MpiMethod method, Comm comm) {
    comm.communicator(method);
    CollectiveCall call = new CollectiveCall();
    call.begin(method, comm);
    return call;
  }

  CollectiveCall send(@Nullable Object buffer, int offset, int count, Datatype type) {
    return even(task.send(), buffer, offset, count, type);
  }

  CollectiveCall receive(@Nullable Object buffer, int offset, int count, Datatype type) {
    return even(task.receive(), buffer, offset, count, type);
  }

  CollectiveCall send(
      @Nullable Object buffer, int offset, int[] counts, int @Nullable [] displs, Datatype type) {
    return varying(task.send(), buffer, offset, counts, displs, type);
  }

  CollectiveCall receive(
      @Nullable Object buffer, int offset, int[] counts, int @Nullable [] displs, Datatype type) {
    return varying(task.receive(), buffer, offset, counts, displs, type);
  }

  CollectiveCall send(@Nullable Object buffer, int[] counts, int[] byteDispls, Datatype[] types) {
    return mixed(task.send(), buffer, counts, byteDispls, types);
  }

  CollectiveCall receive(
      @Nullable Object buffer, int[] counts, int[] byteDispls, Datatype[] types) {
    return mixed(task.receive(), buffer, counts, byteDispls, types);
  }

  CollectiveCall sendInPlace() {
    task.send().inPlace();
    return this;
  }

  CollectiveCall receiveInPlace() {
    task.receive().inPlace();
    return this;
  }

  CollectiveCall reduce(
      @Nullable Object in,
      int inOffset,
      @Nullable Object out,
      int outOffset,
      int count,
      Datatype type,
      Op op) {
    return send(in, inOffset, count, type).receive(out, outOffset, count, type).with(op, type);
  }

  CollectiveCall reduceInPlace(@Nullable Object buffer, int count, Datatype type, Op op) {
    return sendInPlace().receive(buffer, 0, count, type).with(op, type);
  }

  CollectiveCall with(Op op, Datatype type) {
    try {
      operator = Op.operatorOf(op, type);
    } catch (MpiErrorException unusable) {
      // The collective refuses to start without an operator, and tells the other ranks.
      operator = null;
    }
    return this;
  }

  private CollectiveCall even(
      BlockArguments side, @Nullable Object buffer, int offset, int count, Datatype type) {
    try {
      Object storage = BufferArguments.storage(buffer, offset, count);
      TypeMap map = BufferArguments.layout(method(), buffer, type);
      side.set(storage, BufferRegion.originOf(storage, offset, map), count, map);
    } catch (MpiErrorException | DatatypeException failure) {
      side.refuse(failure);
    }
    return this;
  }

  private CollectiveCall varying(
      BlockArguments side,
      @Nullable Object buffer,
      int offset,
      int[] counts,
      int @Nullable [] displs,
      Datatype type) {
    try {
      TypeMap map = BufferArguments.layout(method(), buffer, type);
      Object storage = BufferArguments.storage(buffer, offset, 0);
      long unit = type.displacementUnit(method().dialect());
      side.set(
          storage, BufferRegion.originOf(storage, offset, map), given(counts), displs, unit, map);
    } catch (MpiErrorException | DatatypeException failure) {
      side.refuse(failure);
    }
    return this;
  }

  private CollectiveCall mixed(
      BlockArguments side,
      @Nullable Object buffer,
      int[] counts,
      int[] byteDispls,
      Datatype[] types) {
    try {
      side.set(buffer, 0, given(counts), given(byteDispls), Datatype.mapsOf(given(types)));
    } catch (MpiErrorException failure) {
      side.refuse(failure);
    }
    return this;
  }

  private static <T> T given(@Nullable T array) {
    if (array == null) {
      throw new MpiErrorException(
          ErrorClass.ARG, "an array of counts, displacements or types is null");
    }
    return array;
  }

  /** Runs a collective that has no root. */
  void run(CollectiveKind kind) {
    run(kind, 0);
  }

  /** Runs the collective to its end. */
  void run(CollectiveKind kind, int root) {
    Rank rank = Session.enter();
    try {
      busy = true;
      task.waitWith(rank.patience());
      launch(rank, kind, root);
      rank.await(this);
    } finally {
      rank.exit();
    }
  }

  /** Starts a collective that has no root. */
  Request start(CollectiveKind kind) {
    return start(kind, 0);
  }

  Request start(CollectiveKind kind, int root) {
    Rank rank = Session.enter();
    try {
      launch(rank, kind, root);
      return ReturningCall.await(rank, method(), new Request(comm(), task));
    } finally {
      rank.exit();
    }
  }

  private void launch(Rank rank, CollectiveKind kind, int root) {
    try {
      task.start(rank.engine(), comm().communicator(method()), kind, root, operator);
    } catch (MpiErrorException | DatatypeException failure) {
      busy = false;
      throw raise(failure);
    } finally {
      operator = null;
    }
  }

  @Override
  public boolean isDone(Engine engine) {
    return task.isComplete();
  }

  @Override
  public List<AwaitedPeer> awaitedPeers() {
    return task.awaitedPeers(comm()::worldRankOf);
  }

  @Override
  public @Nullable Object finish() {
    busy = false;
    check(task);
    if (this != Session.INSTANCE.collectiveCall) {
      Session.INSTANCE.operations.keep(task);
    }
    return null;
  }

  @Override
  public void saveRecord(RecordWriter out) {
    super.saveRecord(out);
    out.writeReference(task, "collective");
  }

  @Override
  public void loadRecord(RecordReader in) {
    super.loadRecord(in);
    task = in.read(Collective.class);
  }
}
