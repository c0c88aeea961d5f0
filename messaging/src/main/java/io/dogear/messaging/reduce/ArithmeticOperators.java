package io.dogear.messaging.reduce;

/**
 * SUM, PROD, MAX and MIN. C2 vectorises a loop only if it has one operation, one element type and
 * one index for all its arrays, so there is a loop for each.
 */
final class ArithmeticOperators {
  private ArithmeticOperators() {}

  /** Sets {@code right} to {@code left} op {@code right}, in a range of two arrays of one class. */
  @SuppressWarnings("IfChainToSwitch") // Linking a pattern switch would slow every start-up.
  static void apply(BuiltinOperator op, Object left, Object right, int from, int to) {
    if (left instanceof double[] a) {
      apply(op, a, (double[]) right, from, to);
    } else if (left instanceof float[] a) {
      apply(op, a, (float[]) right, from, to);
    } else if (left instanceof long[] a) {
      apply(op, a, (long[]) right, from, to);
    } else if (left instanceof int[] a) {
      apply(op, a, (int[]) right, from, to);
    } else if (left instanceof short[] a) {
      apply(op, a, (short[]) right, from, to);
    } else if (left instanceof char[] a) {
      apply(op, a, (char[]) right, from, to);
    } else {
      apply(op, (byte[]) left, (byte[]) right, from, to);
    }
  }

  private static void apply(BuiltinOperator op, double[] a, double[] b, int from, int to) {
    if (op == BuiltinOperator.SUM) {
      for (int i = from; i < to; i++) {
        b[i] = a[i] + b[i];
      }
    } else if (op == BuiltinOperator.PROD) {
      for (int i = from; i < to; i++) {
        b[i] = a[i] * b[i];
      }
    } else if (op == BuiltinOperator.MAX) {
      for (int i = from; i < to; i++) {
        b[i] = Math.max(a[i], b[i]);
      }
    } else {
      for (int i = from; i < to; i++) {
        b[i] = Math.min(a[i], b[i]);
      }
    }
  }

  private static void apply(BuiltinOperator op, float[] a, float[] b, int from, int to) {
    if (op == BuiltinOperator.SUM) {
      for (int i = from; i < to; i++) {
        b[i] = a[i] + b[i];
      }
    } else if (op == BuiltinOperator.PROD) {
      for (int i = from; i < to; i++) {
        b[i] = a[i] * b[i];
      }
    } else if (op == BuiltinOperator.MAX) {
      for (int i = from; i < to; i++) {
        b[i] = Math.max(a[i], b[i]);
      }
    } else {
      for (int i = from; i < to; i++) {
        b[i] = Math.min(a[i], b[i]);
      }
    }
  }

  private static void apply(BuiltinOperator op, long[] a, long[] b, int from, int to) {
    if (op == BuiltinOperator.SUM) {
      for (int i = from; i < to; i++) {
        b[i] = a[i] + b[i];
      }
    } else if (op == BuiltinOperator.PROD) {
      for (int i = from; i < to; i++) {
        b[i] = a[i] * b[i];
      }
    } else if (op == BuiltinOperator.MAX) {
      for (int i = from; i < to; i++) {
        b[i] = Math.max(a[i], b[i]);
      }
    } else {
      for (int i = from; i < to; i++) {
        b[i] = Math.min(a[i], b[i]);
      }
    }
  }

  private static void apply(BuiltinOperator op, int[] a, int[] b, int from, int to) {
    if (op == BuiltinOperator.SUM) {
      for (int i = from; i < to; i++) {
        b[i] = a[i] + b[i];
      }
    } else if (op == BuiltinOperator.PROD) {
      for (int i = from; i < to; i++) {
        b[i] = a[i] * b[i];
      }
    } else if (op == BuiltinOperator.MAX) {
      for (int i = from; i < to; i++) {
        b[i] = Math.max(a[i], b[i]);
      }
    } else {
      for (int i = from; i < to; i++) {
        b[i] = Math.min(a[i], b[i]);
      }
    }
  }

  private static void apply(BuiltinOperator op, short[] a, short[] b, int from, int to) {
    if (op == BuiltinOperator.SUM) {
      for (int i = from; i < to; i++) {
        b[i] = (short) (a[i] + b[i]);
      }
    } else if (op == BuiltinOperator.PROD) {
      for (int i = from; i < to; i++) {
        b[i] = (short) (a[i] * b[i]);
      }
    } else if (op == BuiltinOperator.MAX) {
      for (int i = from; i < to; i++) {
        b[i] = (short) Math.max(a[i], b[i]);
      }
    } else {
      for (int i = from; i < to; i++) {
        b[i] = (short) Math.min(a[i], b[i]);
      }
    }
  }

  private static void apply(BuiltinOperator op, char[] a, char[] b, int from, int to) {
    if (op == BuiltinOperator.SUM) {
      for (int i = from; i < to; i++) {
        b[i] = (char) (a[i] + b[i]);
      }
    } else if (op == BuiltinOperator.PROD) {
      for (int i = from; i < to; i++) {
        b[i] = (char) (a[i] * b[i]);
      }
    } else if (op == BuiltinOperator.MAX) {
      for (int i = from; i < to; i++) {
        b[i] = (char) Math.max(a[i], b[i]);
      }
    } else {
      for (int i = from; i < to; i++) {
        b[i] = (char) Math.min(a[i], b[i]);
      }
    }
  }

  private static void apply(BuiltinOperator op, byte[] a, byte[] b, int from, int to) {
    if (op == BuiltinOperator.SUM) {
      for (int i = from; i < to; i++) {
        b[i] = (byte) (a[i] + b[i]);
      }
    } else if (op == BuiltinOperator.PROD) {
      for (int i = from; i < to; i++) {
        b[i] = (byte) (a[i] * b[i]);
      }
    } else if (op == BuiltinOperator.MAX) {
      for (int i = from; i < to; i++) {
        b[i] = (byte) Math.max(a[i], b[i]);
      }
    } else {
      for (int i = from; i < to; i++) {
        b[i] = (byte) Math.min(a[i], b[i]);
      }
    }
  }
}
