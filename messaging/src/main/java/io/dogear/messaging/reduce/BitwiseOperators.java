package io.dogear.messaging.reduce;

/** The bitwise and logical operators, for integers of any width held in {@code long} arrays. */
final class BitwiseOperators {
  private BitwiseOperators() {}

  /** Sets {@code b} to {@code a} op {@code b}. A logical operator needs truth values. */
  static void apply(BuiltinOperator op, long[] a, long[] b, int bytes) {
    int n = Math.ceilDiv(bytes, Long.BYTES);
    if (op == BuiltinOperator.BAND || op == BuiltinOperator.LAND) {
      for (int i = 0; i < n; i++) {
        b[i] &= a[i];
      }
    } else if (op == BuiltinOperator.BOR || op == BuiltinOperator.LOR) {
      for (int i = 0; i < n; i++) {
        b[i] |= a[i];
      }
    } else {
      for (int i = 0; i < n; i++) {
        b[i] ^= a[i];
      }
    }
  }

  /** Turns each integer of this width into 1, unless it is 0. */
  static void toTruthValues(long[] words, int widthBytes, int bytes) {
    int bits = widthBytes * Byte.SIZE;
    long ones = Long.divideUnsigned(-1L, -1L >>> (Long.SIZE - bits));
    long belowSign = ~(ones << (bits - 1));
    for (int i = 0, n = Math.ceilDiv(bytes, Long.BYTES); i < n; i++) {
      // The sum carries into an integer's sign bit if any lower bit is set, and never past it.
      words[i] = ((((words[i] & belowSign) + belowSign) | words[i]) >>> (bits - 1)) & ones;
    }
  }
}
