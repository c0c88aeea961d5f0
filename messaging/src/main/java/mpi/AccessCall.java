package mpi;

import static java.util.Objects.requireNonNull;

import io.dogear.datatype.DatatypeException;
import io.dogear.datatype.TypeMap;
import io.dogear.messaging.ErrorClass;
import io.dogear.messaging.MpiErrorException;
import io.dogear.messaging.call.Rank;
import io.dogear.messaging.reduce.BuiltinOperator;
import io.dogear.messaging.rma.Access;
import io.dogear.messaging.rma.AccessRequest;
import io.dogear.messaging.rma.Synchronization;
import io.dogear.messaging.rma.Verb;
import io.dogear.messaging.rma.Window;
import java.nio.Buffer;
import org.jspecify.annotations.Nullable;

/** Takes the arguments of a one-sided access, one buffer at a time, and starts the access. */
final class AccessCall {
  private final MpiMethod method;
  private final Win win;
  private final Verb verb;
  private @Nullable Buffer origin;
  private int originCount;
  private @Nullable Datatype originType;
  private @Nullable Buffer result;
  private int resultCount;
  private @Nullable Datatype resultType;
  private @Nullable Buffer expected;

  AccessCall(MpiMethod method, Win win, Verb verb) {
    this.method = method;
    this.win = win;
    this.verb = verb;
  }

  /** What goes to the target. */
  AccessCall origin(@Nullable Buffer buffer, int count, @Nullable Datatype type) {
    origin = buffer;
    originCount = count;
    originType = type;
    return this;
  }

  /** Where the target's data goes. */
  AccessCall result(Buffer buffer, int count, Datatype type) {
    result = buffer;
    resultCount = count;
    resultType = type;
    return this;
  }

  /** The value that a compare-and-swap compares. */
  AccessCall expecting(Buffer buffer) {
    expected = buffer;
    return this;
  }

  /** Starts an access that only the end of its epoch or a flush completes. */
  void run(int target, int displacement, int count, Datatype type, Op op) {
    var _ = launch(false, target, displacement, count, type, op);
  }

  /** Starts an access that has a request. */
  Request start(int target, int displacement, int count, Datatype type, Op op) {
    return requireNonNull(launch(true, target, displacement, count, type, op));
  }

  private @Nullable Request launch(
      boolean hasRequest, int target, int displacement, int count, Datatype type, Op op) {
    Rank rank = Session.enter();
    try {
      Window window = win.window(method);
      Access access = new Access();
      AccessRequest completion = hasRequest ? access.request() : null;
      Synchronization room;
      try {
        TypeMap map = Datatype.mapOf(type);
        BuiltinOperator operator = operatorOf(op, type);
        if (target != MPI.PROC_NULL) {
          bind(access, operator, map);
        }
        room = window.start(access, verb, operator, target, displacement, count, map);
      } catch (MpiErrorException | DatatypeException failure) {
        throw Errors.raise(method, win.handle(), failure);
      }
      Request request = completion == null ? null : new Request(win.handle(), completion);
      WindowCall.await(rank, method, win, room, request);
      return request;
    } finally {
      rank.exit();
    }
  }

  private BuiltinOperator operatorOf(Op op, Datatype type) {
    if (!(Op.operatorOf(op, type) instanceof BuiltinOperator builtin)) {
      throw new MpiErrorException(
          ErrorClass.OP, "a window takes only predefined operators, and none of the program's own");
    } else if (builtin == BuiltinOperator.NO_OP && verb == Verb.ACCUMULATE) {
      throw new MpiErrorException(
          ErrorClass.OP, "NO_OP is for getAccumulate and fetchAndOp, which return a result");
    }
    return builtin;
  }

  private void bind(Access access, BuiltinOperator operator, TypeMap targetType) {
    if (verb == Verb.COMPARE_AND_SWAP) {
      access.swap(origin, expected, targetType);
    } else if (operator != BuiltinOperator.NO_OP) {
      access.origin().bindSource(origin, 0, originCount, Datatype.mapOf(originType));
    }
    if (verb.fetches()) {
      access.result().bindTarget(result, 0, resultCount, Datatype.mapOf(resultType));
    }
  }
}
