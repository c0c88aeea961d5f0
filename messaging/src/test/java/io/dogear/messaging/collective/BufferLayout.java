package io.dogear.messaging.collective;

import io.dogear.datatype.Primitive;
import io.dogear.datatype.TypeMap;
import java.util.Arrays;
import java.util.stream.IntStream;

/** Ways to hold a row of ints in a buffer. */
enum BufferLayout {
  PLAIN(TypeMap.of(Primitive.INT), 1, 1),
  SPACED(TypeMap.resized(TypeMap.of(Primitive.INT), 0, 8), 1, 2),
  TRIPLES(TypeMap.resized(TypeMap.vector(3, 1, 2, TypeMap.of(Primitive.INT)), 0, 24), 3, 2),
  OBJECTS(TypeMap.of(Primitive.OBJECT), 1, 1);

  /** What is in a buffer wherever nothing has been put. */
  static final int BLANK = -7;

  @SuppressWarnings("ImmutableEnumChecker") // A TypeMap is immutable, but does not say so.
  final TypeMap type;

  final int intsPerItem;
  final int stride;

  BufferLayout(TypeMap type, int intsPerItem, int stride) {
    this.type = type;
    this.intsPerItem = intsPerItem;
    this.stride = stride;
  }

  Object buffer(int[] values) {
    if (this == OBJECTS) {
      return Arrays.stream(values).boxed().toArray(Integer[]::new);
    }
    return IntStream.range(0, values.length * stride)
        .map(i -> i % stride == 0 ? values[i / stride] : BLANK)
        .toArray();
  }

  long bytes(int ints) {
    return this == OBJECTS ? ints : 4L * stride * ints;
  }
}
