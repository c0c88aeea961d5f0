package mpi;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.messaging.ErrorClass;
import io.dogear.messaging.MpiErrorException;
import io.dogear.messaging.call.CurrentRank;
import io.dogear.messaging.call.Rank;
import io.dogear.messaging.engine.AwaitedPeer;
import io.dogear.messaging.engine.CompletionOutlook;
import io.dogear.messaging.engine.Engine;
import io.dogear.messaging.engine.Operation;
import io.dogear.messaging.engine.Receive;
import io.dogear.messaging.engine.Send;
import java.util.List;
import mpi.Completion.Form;
import org.jspecify.annotations.Nullable;

/**
 * An operation that goes on while the program does something else.
 *
 * <p>A wait, or a test that succeeds, makes the request inactive. The methods that take an array
 * skip its null and inactive entries.
 */
public class Request implements Freeable {
  private Comm comm;
  private boolean active;

  /** Null while inactive, for an operation with {@link MPI#PROC_NULL}, and once {@link #sent}. */
  private @Nullable Operation operation;

  /** Whether the operation is a send that has copied its data, so that a wait returns at once. */
  private boolean buffered;

  Request() {
    this(MPI.COMM_NULL);
  }

  /** An inactive request. */
  Request(Comm comm) {
    this.comm = comm;
  }

  /** The request of an operation that has started. */
  Request(Comm comm, @Nullable Operation operation) {
    this.comm = comm;
    this.operation = operation;
    active = true;
    count(1);
  }

  /** The request of a send that was over as soon as it began. */
  static Request sent(Comm comm) {
    Request request = new Request(comm, null);
    request.buffered = true;
    return request;
  }

  /** Waits until the operation is complete. */
  public final void waitFor() {
    Completion.await(Form.WAIT_FOR, this);
  }

  /** Waits for the operation, and returns its status. */
  public final Status waitStatus() {
    return (Status) Completion.result(Form.WAIT_STATUS, this);
  }

  /** Waits for the operation, and returns its status. */
  public final Status Wait() {
    return (Status) Completion.result(Form.MPJ_WAIT, this);
  }

  /** Whether the operation is complete. It does not wait. */
  public final boolean test() {
    return (Boolean) Completion.result(Form.TEST, this);
  }

  /** The operation's status if it is complete, or else null. It does not wait. */
  public final @Nullable Status testStatus() {
    return (Status) Completion.await(Form.TEST_STATUS, this);
  }

  /** The operation's status if it is complete, or else null. It does not wait. */
  public final @Nullable Status Test() {
    return (Status) Completion.await(Form.MPJ_TEST, this);
  }

  /** The operation's status if it is complete, or else null. The request stays active. */
  public final @Nullable Status getStatus() {
    return (Status) Completion.await(Form.GET_STATUS, this);
  }

  /** Waits until all the requests are complete. */
  public static void waitAll(Request[] requests) {
    Completion.await(Form.WAIT_ALL, requests);
  }

  /** Waits until all the requests are complete, and returns their statuses in order. */
  public static Status[] waitAllStatus(Request[] requests) {
    return (Status[]) Completion.result(Form.WAIT_ALL_STATUS, requests);
  }

  /** Waits until all the requests are complete, and returns their statuses in order. */
  public static Status[] Waitall(Request[] requests) {
    return (Status[]) Completion.result(Form.MPJ_WAIT_ALL, requests);
  }

  /** Whether all the requests are complete. If not, all of them stay active. */
  public static boolean testAll(Request[] requests) {
    return (Boolean) Completion.result(Form.TEST_ALL, requests);
  }

  /** The statuses if all the requests are complete. If not, null, and all stay active. */
  public static Status @Nullable [] testAllStatus(Request[] requests) {
    return (Status[]) Completion.await(Form.TEST_ALL_STATUS, requests);
  }

  /** The statuses if all the requests are complete. If not, null, and all stay active. */
  public static Status @Nullable [] Testall(Request[] requests) {
    return (Status[]) Completion.await(Form.MPJ_TEST_ALL, requests);
  }

  /** Waits for any one request and returns its index, or {@code UNDEFINED} if none is active. */
  public static int waitAny(Request[] requests) {
    return (Integer) Completion.result(Form.WAIT_ANY, requests);
  }

  /**
   * Waits for any one request and returns its status, whose index is {@link MPI#UNDEFINED} if no
   * request is active.
   */
  public static Status waitAnyStatus(Request[] requests) {
    return (Status) Completion.result(Form.WAIT_ANY_STATUS, requests);
  }

  /**
   * Waits for any one request and returns its status, whose index is {@link MPI#UNDEFINED} if no
   * request is active.
   */
  public static Status Waitany(Request[] requests) {
    return (Status) Completion.result(Form.MPJ_WAIT_ANY, requests);
  }

  /** The index of one request that is complete, or else {@link MPI#UNDEFINED}. */
  public static int testAny(Request[] requests) {
    return (Integer) Completion.result(Form.TEST_ANY, requests);
  }

  /** The status of one complete request, an empty status if none is active, or else null. */
  public static @Nullable Status testAnyStatus(Request[] requests) {
    return (Status) Completion.await(Form.TEST_ANY_STATUS, requests);
  }

  /** The status of one complete request, with its index, or else null. */
  public static @Nullable Status Testany(Request[] requests) {
    return (Status) Completion.await(Form.MPJ_TEST_ANY, requests);
  }

  /**
   * Waits for at least one request, and returns the indices of all that are complete. Returns null
   * if no request is active.
   */
  public static int @Nullable [] waitSome(Request[] requests) {
    return (int[]) Completion.await(Form.WAIT_SOME, requests);
  }

  /**
   * Waits for at least one request, and returns the statuses of all that are complete, with their
   * indices. Returns null if no request is active.
   */
  public static Status @Nullable [] waitSomeStatus(Request[] requests) {
    return (Status[]) Completion.await(Form.WAIT_SOME_STATUS, requests);
  }

  /**
   * Waits for at least one request, and returns the statuses of all that are complete, with their
   * indices. Returns null if no request is active.
   */
  public static Status @Nullable [] Waitsome(Request[] requests) {
    return (Status[]) Completion.await(Form.MPJ_WAIT_SOME, requests);
  }

  /** The indices of the requests that are complete, or null if none is active. */
  public static int @Nullable [] testSome(Request[] requests) {
    return (int[]) Completion.await(Form.TEST_SOME, requests);
  }

  /** The statuses of the complete requests, with their indices, or null if none is active. */
  public static Status @Nullable [] testSomeStatus(Request[] requests) {
    return (Status[]) Completion.await(Form.TEST_SOME_STATUS, requests);
  }

  /** The statuses of the complete requests, with their indices. The array may be empty. */
  public static Status[] Testsome(Request[] requests) {
    return (Status[]) Completion.result(Form.MPJ_TEST_SOME, requests);
  }

  /** Asks to withdraw a send or receive. The status of a later wait says whether it was. */
  public final void cancel() {
    withdraw(OpenMpi.cancel);
  }

  /** Asks to withdraw a send or receive. The status of a later wait says whether it was. */
  public final void Cancel() {
    withdraw(MpiJava.Cancel);
  }

  /** Whether this request is inactive and cannot be started again. */
  public final boolean isNull() {
    return !active && !isStartable();
  }

  /** Whether this request is inactive, even if it is persistent and can be started again. */
  public final boolean Is_null() {
    return !active;
  }

  /** Makes this request inactive without waiting. An operation under way carries on. */
  @Override
  public void free() {
    if (isCounted()) {
      Session.addUncollected(-1);
    }
    release();
  }

  /** Makes this request inactive without waiting. An operation under way carries on. */
  public final void Free() {
    free();
  }

  /** Does nothing. It is public because programs for mpiJava call it to free the handle. */
  @Override
  @SuppressWarnings({"removal", "Finalize"})
  public void finalize() {}

  /** Starts a send or receive, or given null acts as one with {@link MPI#PROC_NULL}. */
  final void launch(Engine engine, @Nullable Operation operation, boolean buffered) {
    if (operation instanceof Send send) {
      engine.start(send);
    } else if (operation instanceof Receive receive) {
      engine.start(receive);
    }
    this.operation = operation;
    this.buffered = buffered && operation != null;
    active = true;
    count(1);
  }

  private void withdraw(MpiMethod method) {
    Rank rank = Session.enter();
    try {
      switch (operation) {
        case null -> {}
        case Send send -> rank.engine().cancel(send);
        case Receive receive -> rank.engine().cancel(receive);
        default ->
            throw Errors.raise(
                method, comm, ErrorClass.REQUEST, "only a send or a receive can be cancelled");
      }
      // Even a buffered send must now be waited for, to learn whether it was cancelled.
      buffered &= operation == null;
      ReturningCall.await(rank, method, true);
    } finally {
      rank.exit();
    }
  }

  boolean isStartable() {
    return false;
  }

  final Comm comm() {
    return comm;
  }

  final boolean isActive() {
    return active;
  }

  final boolean isPending() {
    return operation != null && !buffered && !operation.isComplete();
  }

  final CompletionOutlook outlook(Engine engine) {
    return FinalizeWaits.outlook(engine, comm, operation);
  }

  final List<AwaitedPeer> awaitedPeers() {
    Operation started = operation;
    return started == null ? List.of() : started.awaitedPeers(comm::worldRankOf);
  }

  final void giveUp(Engine engine) {
    FinalizeWaits.giveUp(engine, comm, operation);
  }

  final boolean isReady() {
    return active && !isPending();
  }

  /** The status of a request that is not pending. */
  final Status status(MpiMethod method) {
    if (operation != null) {
      return Status.after(operation, method);
    }
    return active && !buffered ? Status.fromNobody() : Status.empty();
  }

  /** Makes a request that is not pending inactive, and returns its failure, if any. */
  final @Nullable MpiErrorException complete() {
    MpiErrorException failure = operation == null ? null : operation.failure();
    Session.INSTANCE.operations.keep(operation);
    count(-1);
    release();
    return failure;
  }

  /** Whether the operation has a result that the program has yet to collect. */
  private boolean isCounted() {
    return operation != null && !(operation instanceof Send);
  }

  /** The caller holds the engine. */
  private void count(int change) {
    if (isCounted()) {
      CurrentRank.current().liveHandles().addUncollected(change);
    }
  }

  private void release() {
    operation = null;
    active = false;
  }

  void saveRecord(RecordWriter out) {
    out.writeReference(comm, "communicator");
    out.writeReference(operation, "operation");
    out.writeBoolean(active);
    out.writeBoolean(buffered);
  }

  void loadRecord(RecordReader in) {
    comm = in.read(Comm.class);
    operation = in.readNullable(Operation.class);
    active = in.readBoolean();
    buffered = in.readBoolean();
  }
}
