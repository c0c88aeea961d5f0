package io.dogear.messaging.reduce;

import static java.util.Objects.requireNonNull;

import io.dogear.datatype.TypeMap;
import io.dogear.datatype.buffer.BufferRegion;
import io.dogear.messaging.ErrorClass;
import io.dogear.messaging.MpiErrorException;

/** Reductions within one rank. */
public final class Reducer {
  private static final long MAX_ARRAY_BYTES = Integer.MAX_VALUE - 16;

  private Reducer() {}

  /** Sets {@code inout} to {@code in} op {@code inout}. Both have the same count and type. */
  public static void reduceLocal(BufferRegion in, BufferRegion inout, ReduceOperator op) {
    if (op instanceof UserOperator user) {
      if (inout.packedBytes() > 0) {
        apply(user, inout.type(), requireNonNull(inout.buffer()), in, inout, inout);
      }
    } else if (op == BuiltinOperator.REPLACE) {
      BufferRegion.copy(in, inout);
    } else if (op != BuiltinOperator.NO_OP) {
      ReduceKernel kernel = ReduceKernel.of((BuiltinOperator) op, inout.type());
      new ReduceBuffers(kernel, inout.packedBytes()).combine(in, inout, inout);
    }
  }

  /**
   * Sets {@code out} to {@code a} op {@code b}. The program's function gets copies, laid out by
   * {@code type} in buffers like this one, so it cannot harm the operands.
   */
  public static void apply(
      UserOperator op,
      TypeMap type,
      Object like,
      BufferRegion a,
      BufferRegion b,
      BufferRegion out) {
    long count = out.packedBytes() / type.size();
    long reach = (count - 1) * type.extent();
    long origin = Math.max(0, -(type.trueLowerBound() + Math.min(0, reach)));
    long top = Math.max(type.upperBound(), type.trueLowerBound() + type.trueExtent());
    long bytes = origin + top + Math.max(0, reach);
    if (bytes > MAX_ARRAY_BYTES) {
      throw new MpiErrorException(
          ErrorClass.COUNT,
          "a user-defined operator can reduce less than 2 GiB in one call, not "
              + bytes
              + " bytes; reduce in parts");
    }
    Object in = op.newBuffer(like, (int) bytes);
    Object inout = op.newBuffer(like, (int) bytes);
    BufferRegion laidOut = new BufferRegion();
    laidOut.bindTarget(in, origin, count, type);
    BufferRegion.copy(a, laidOut);
    laidOut.bindTarget(inout, origin, count, type);
    BufferRegion.copy(b, laidOut);
    op.apply(in, inout, (int) origin, (int) count);
    BufferRegion.copy(laidOut, out);
  }
}
