package io.dogear.messaging.reduce;

import io.dogear.base.jdk.Memory;
import io.dogear.datatype.Primitive;

/** The operators whose operands are two numbers: MINLOC, MAXLOC and the complex product. */
final class PairOperators {
  private PairOperators() {}

  /**
   * Keeps in {@code right} the packed pairs with the least or greatest value, and of equal values
   * the one with the lower index. As in MIN and MAX, NaN beats every number.
   */
  static void locate(
      boolean greatest, Primitive value, Primitive index, byte[] left, byte[] right, int bytes) {
    int pairBytes = value.bytes() + index.bytes();
    for (int at = 0; at < bytes; at += pairBytes) {
      int order = compare(value, left, right, at, greatest);
      if (order == 0) {
        order = compare(index, left, right, at + value.bytes(), false);
      }
      if (order <= 0) {
        System.arraycopy(left, at, right, at, pairBytes);
      }
    }
  }

  /** Negative if the left number wins, and 0 for a tie. */
  private static int compare(Primitive type, byte[] left, byte[] right, int at, boolean greatest) {
    long a = bits(type, left, at);
    long b = bits(type, right, at);
    if (type != Primitive.FLOAT && type != Primitive.DOUBLE) {
      return greatest ? Long.compare(b, a) : Long.compare(a, b);
    }
    double x = type == Primitive.FLOAT ? Float.intBitsToFloat((int) a) : Double.longBitsToDouble(a);
    double y = type == Primitive.FLOAT ? Float.intBitsToFloat((int) b) : Double.longBitsToDouble(b);
    if (Double.isNaN(x) || Double.isNaN(y)) {
      return Boolean.compare(Double.isNaN(y), Double.isNaN(x));
    }
    return x == y ? 0 : (x > y) == greatest ? -1 : 1;
  }

  private static long bits(Primitive type, byte[] packed, int at) {
    long address = Memory.BYTES + at;
    return switch (type) {
      case BYTE -> packed[at];
      case CHAR -> Memory.getCharUnaligned(packed, address);
      case SHORT -> Memory.getShortUnaligned(packed, address);
      case INT, FLOAT -> Memory.getIntUnaligned(packed, address);
      default -> Memory.getLongUnaligned(packed, address);
    };
  }

  /** Multiplies complex numbers into {@code right}, in two float or two double arrays. */
  static void multiply(Object left, Object right, int bytes) {
    if (left instanceof double[] a && right instanceof double[] b) {
      for (int i = 0; i < bytes / Double.BYTES; i += 2) {
        double real = a[i] * b[i] - a[i + 1] * b[i + 1];
        b[i + 1] = a[i] * b[i + 1] + a[i + 1] * b[i];
        b[i] = real;
      }
    } else if (left instanceof float[] a && right instanceof float[] b) {
      for (int i = 0; i < bytes / Float.BYTES; i += 2) {
        float real = a[i] * b[i] - a[i + 1] * b[i + 1];
        b[i + 1] = a[i] * b[i + 1] + a[i + 1] * b[i];
        b[i] = real;
      }
    }
  }
}
