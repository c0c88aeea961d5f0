package io.dogear.messaging.rma;

import io.dogear.datatype.Primitive;
import io.dogear.datatype.TypeMap;
import io.dogear.datatype.buffer.BufferRegion;
import io.dogear.messaging.ErrorClass;
import io.dogear.messaging.MpiErrorException;
import io.dogear.messaging.engine.WindowFrame;
import io.dogear.messaging.reduce.BuiltinOperator;

/** What an origin checks before any byte of an access leaves, and the errors that it reports. */
final class AccessChecks {
  private AccessChecks() {}

  /** Checks that the buffers of an access suit the items at its target, as a message's would. */
  static void requireFit(
      Access access,
      Verb verb,
      BuiltinOperator operator,
      int count,
      TypeMap type,
      Accumulators accumulators) {
    if (count < 0) {
      throw new MpiErrorException(ErrorClass.COUNT, "the target's count is negative: " + count);
    }
    long targetBytes = Math.multiplyExact(type.size(), count);
    boolean copies = verb == Verb.PUT || verb == Verb.GET;
    BufferRegion origin = access.origin();
    if (verb != Verb.COMPARE_AND_SWAP && origin.packedBytes() > 0) {
      requireMatch("origin", origin.count(), origin.type(), "target", count, type, copies);
      if (operator != BuiltinOperator.REPLACE
          && origin.packedBytes() % accumulators.operandBytes(operator.code(), type) != 0) {
        throw new MpiErrorException(
            ErrorClass.TYPE,
            "%s combines pairs, but the origin's %d x %s end inside a pair"
                .formatted(operator, origin.count(), origin.type()));
      }
    }
    if (verb.fetches() && targetBytes > 0) {
      BufferRegion result = access.result();
      String name = verb == Verb.GET ? "origin" : "result";
      requireMatch("target", count, type, name, result.count(), result.type(), copies);
    }
  }

  @SuppressWarnings("ReferenceEquality") // Equal types only take the slower way.
  private static void requireMatch(
      String fromName,
      long fromCount,
      TypeMap from,
      String toName,
      long toCount,
      TypeMap to,
      boolean copies) {
    if (from.holdsObjects() || to.holdsObjects()) {
      throw new MpiErrorException(
          ErrorClass.TYPE, "a window holds only primitives, so MPI.OBJECT can't be used with it");
    } else if (fromCount * from.size() > toCount * to.size()) {
      throw new MpiErrorException(
          ErrorClass.TRUNCATE,
          "the %s's %d x %s do not fit the %s's %d x %s"
              .formatted(fromName, fromCount, from, toName, toCount, to));
    } else if (from != to && !(copies && (isBytes(from) || isBytes(to)))) {
      boolean alike =
          from.uniformPrimitive() != null && from.uniformPrimitive() == to.uniformPrimitive();
      String difference = alike ? null : TypeMap.mismatch(from, fromCount, to, toCount);
      if (difference != null) {
        throw new MpiErrorException(
            ErrorClass.TYPE,
            "the %s's %d x %s do not match the %s's %d x %s: %s"
                .formatted(fromName, fromCount, from, toName, toCount, to, difference));
      }
    }
  }

  /** Open MPI's programs copy a struct as plain bytes. */
  private static boolean isBytes(TypeMap type) {
    return type.uniformPrimitive() == Primitive.BYTE;
  }

  /** Checks that some items lie in a window of fixed size. */
  static void requireInside(
      Verb verb, int target, long windowBytes, long displacementBytes, int count, TypeMap type) {
    if (WindowMemory.lowest(displacementBytes, count, type) < 0
        || WindowMemory.highest(displacementBytes, count, type) > windowBytes) {
      throw new MpiErrorException(
          ErrorClass.RMA_RANGE,
          "%s lies outside rank %d's window, which has %d bytes"
              .formatted(describe(verb, displacementBytes, count, type), target, windowBytes));
    }
  }

  /** The error for a target's refusal. */
  static MpiErrorException refusal(WindowFrame refused, int target, boolean dynamic) {
    String access =
        describe(
            Verb.of(refused.operator()), refused.displacement(), refused.count(), refused.type());
    String reason =
        dynamic
            ? "%s did not lie inside one usable buffer that rank %d had attached to the window"
            : "%s failed, because rank %d has closed the arena of its window's memory";
    return new MpiErrorException(ErrorClass.RMA_RANGE, reason.formatted(access, target));
  }

  private static String describe(Verb verb, long displacementBytes, int count, TypeMap type) {
    return "the %s of %d x %s at bytes %d to %d"
        .formatted(
            verb.methodName(),
            count,
            type,
            WindowMemory.lowest(displacementBytes, count, type),
            WindowMemory.highest(displacementBytes, count, type) - 1);
  }
}
