package io.dogear.messaging.reduce;

import io.dogear.datatype.Primitive;
import io.dogear.datatype.TypeMap;
import io.dogear.messaging.ErrorClass;
import io.dogear.messaging.MpiErrorException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A predefined operator, resolved for the elements of one datatype.
 *
 * @param value the primitive of the numbers that are compared or combined
 * @param index the primitive of a pair's second number, or null if operands are single numbers
 */
public record ReduceKernel(BuiltinOperator op, Primitive value, @Nullable Primitive index) {
  /** Resolves an operator, or refuses one that is not defined on the type. */
  public static ReduceKernel of(BuiltinOperator op, TypeMap type) {
    Primitive uniform = type.uniformPrimitive();
    boolean locates = op == BuiltinOperator.MINLOC || op == BuiltinOperator.MAXLOC;
    if (type.size() == 0) {
      return new ReduceKernel(BuiltinOperator.BOR, Primitive.BYTE, null);
    } else if (op == BuiltinOperator.REPLACE || op == BuiltinOperator.NO_OP) {
      throw new MpiErrorException(ErrorClass.OP, op + " cannot reduce across ranks");
    } else if (uniform == Primitive.BOOLEAN
        && (op == BuiltinOperator.MAX || op == BuiltinOperator.MIN)) {
      return new ReduceKernel(
          op == BuiltinOperator.MAX ? BuiltinOperator.LOR : BuiltinOperator.LAND, uniform, null);
    } else if (uniform != null && isDefined(op, uniform)) {
      boolean paired = locates || op == BuiltinOperator.COMPLEX_PROD;
      ReduceKernel kernel =
          new ReduceKernel(
              op == BuiltinOperator.COMPLEX_SUM ? BuiltinOperator.SUM : op,
              uniform,
              paired ? uniform : null);
      if (type.size() % kernel.operandBytes() == 0) {
        return kernel;
      }
    } else if (uniform == null && locates) {
      for (Primitive value :
          List.of(Primitive.DOUBLE, Primitive.FLOAT, Primitive.LONG, Primitive.SHORT)) {
        if (isPairsWithInt(type, value)) {
          return new ReduceKernel(op, value, Primitive.INT);
        }
      }
    }
    throw new MpiErrorException(
        ErrorClass.OP,
        "%s is not defined on %s; use %s or an operator of your own"
            .formatted(op, type, locates ? "a pair type" : "another type"));
  }

  private static boolean isDefined(BuiltinOperator op, Primitive primitive) {
    boolean complex = op == BuiltinOperator.COMPLEX_SUM || op == BuiltinOperator.COMPLEX_PROD;
    return switch (primitive) {
      case BYTE, CHAR, SHORT, INT, LONG -> !complex;
      case FLOAT, DOUBLE -> !isOnBits(op);
      case BOOLEAN -> isOnBits(op);
      case PACKED, OBJECT -> false;
    };
  }

  private static boolean isOnBits(BuiltinOperator op) {
    return isLogical(op)
        || op == BuiltinOperator.BAND
        || op == BuiltinOperator.BOR
        || op == BuiltinOperator.BXOR;
  }

  private static boolean isLogical(BuiltinOperator op) {
    return op == BuiltinOperator.LAND || op == BuiltinOperator.LOR || op == BuiltinOperator.LXOR;
  }

  private static boolean isPairsWithInt(TypeMap type, Primitive value) {
    TypeMap pair =
        TypeMap.struct(
            new long[] {1, 1},
            new long[] {0, value.bytes()},
            new TypeMap[] {TypeMap.of(value), TypeMap.of(Primitive.INT)});
    return type.size() % pair.size() == 0
        && TypeMap.mismatch(type, 1, pair, type.size() / pair.size()) == null;
  }

  /** A hash that is the same in every JVM and release. */
  public long hash() {
    return 31L * value.name().hashCode() + op.code();
  }

  /** The packed size of one number or pair. */
  public int operandBytes() {
    return value.bytes() + (index == null ? 0 : index.bytes());
  }

  /** Whether a message can be combined piece by piece, as it comes in multiples of 16 bytes. */
  public boolean streams() {
    return 16 % operandBytes() == 0;
  }

  /**
   * Whether this is one of the operators that {@link ArithmeticOperators} has, all of which
   * commute.
   */
  boolean isArithmetic() {
    return index == null && !isOnBits(op);
  }

  /** The component type of the arrays that {@link #apply} takes. */
  Class<?> elementClass() {
    if (isOnBits(op)) {
      return long.class;
    }
    return switch (index == null || op == BuiltinOperator.COMPLEX_PROD ? value : Primitive.BYTE) {
      case DOUBLE -> double.class;
      case FLOAT -> float.class;
      case LONG -> long.class;
      case INT -> int.class;
      case SHORT -> short.class;
      case CHAR -> char.class;
      default -> byte.class;
    };
  }

  /** Sets {@code right} to {@code left} op {@code right}, and may change {@code left}. */
  void apply(Object left, Object right, int bytes) {
    if (op == BuiltinOperator.COMPLEX_PROD) {
      PairOperators.multiply(left, right, bytes);
    } else if (index != null) {
      PairOperators.locate(
          op == BuiltinOperator.MAXLOC, value, index, (byte[]) left, (byte[]) right, bytes);
    } else if (isOnBits(op)) {
      if (isLogical(op)) {
        BitwiseOperators.toTruthValues((long[]) left, value.bytes(), bytes);
        BitwiseOperators.toTruthValues((long[]) right, value.bytes(), bytes);
      }
      BitwiseOperators.apply(op, (long[]) left, (long[]) right, bytes);
    } else {
      ArithmeticOperators.apply(op, left, right, 0, bytes / value.bytes());
    }
  }
}
