package io.dogear.ckpt.cut;

import io.dogear.datatype.Primitive;
import io.dogear.datatype.TypeMap;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.function.IntUnaryOperator;

/** A way to lay ints out in an array: as a datatype, and apart from that as a plain formula. */
record SimulatedLayout(TypeMap type, int count, int span, IntUnaryOperator indexOf) {
  static final TypeMap INT = TypeMap.of(Primitive.INT);
  static final int GAP = -1;

  static SimulatedLayout dense(int ints) {
    return new SimulatedLayout(INT, ints, ints, i -> i);
  }

  static SimulatedLayout random(int ints, SplittableRandom random) {
    int stride = 2 + random.nextInt(2);
    return switch (ints == 0 ? 0 : random.nextInt(6)) {
      case 1 -> new SimulatedLayout(TypeMap.contiguous(ints, INT), 1, ints, i -> i);
      case 2 ->
          new SimulatedLayout(
              TypeMap.vector(ints, 1, stride, INT), 1, ints * stride, i -> i * stride);
      case 3 ->
          new SimulatedLayout(
              TypeMap.resized(INT, 0, 4L * stride), ints, ints * stride, i -> i * stride);
      case 4 -> backwards(ints);
      default -> dense(ints);
    };
  }

  private static SimulatedLayout backwards(int ints) {
    long[] displacements = new long[ints];
    for (int i = 0; i < ints; i++) {
      displacements[i] = (long) ints - i;
    }
    return new SimulatedLayout(
        TypeMap.indexedBlock(1, displacements, INT), 1, ints + 1, i -> ints - i);
  }

  /** An array that holds the first ints of the message with this id, and gaps elsewhere. */
  int[] holding(int id, int ints) {
    int[] buffer = new int[span];
    Arrays.fill(buffer, GAP);
    for (int i = 0; i < ints; i++) {
      buffer[indexOf.applyAsInt(i)] = id * 1000 + i;
    }
    return buffer;
  }
}
