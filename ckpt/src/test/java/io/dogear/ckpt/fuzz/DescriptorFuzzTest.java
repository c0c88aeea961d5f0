package io.dogear.ckpt.fuzz;

import io.dogear.base.failure.DamagedDataException;
import io.dogear.base.fuzz.ReaderFuzzing;
import io.dogear.datatype.DatatypeException;
import io.dogear.datatype.Distribution;
import io.dogear.datatype.Order;
import io.dogear.datatype.Primitive;
import io.dogear.datatype.TypeMap;
import java.util.List;
import java.util.stream.Stream;

/** Reads a datatype's descriptor, and does with it all that {@code dogear inspect} does. */
class DescriptorFuzzTest extends ReaderFuzzing {
  @Override
  protected List<byte[]> seeds() {
    TypeMap real = TypeMap.of(Primitive.FLOAT);
    TypeMap column = TypeMap.resized(TypeMap.vector(4, 2, -10, real), 0, 4);
    long[] pair = {1, 2};
    long[] sizes = {8, 12};
    Distribution[] dealt = {Distribution.block(), Distribution.cyclic(2)};
    return Stream.of(
            real,
            TypeMap.contiguous(3, TypeMap.of(Primitive.OBJECT)),
            TypeMap.indexed(pair, sizes, TypeMap.dup(column)),
            TypeMap.struct(pair, sizes, new TypeMap[] {TypeMap.of(Primitive.BYTE), column}),
            TypeMap.subarray(sizes, pair, pair, Order.ROW_MAJOR, real),
            TypeMap.darray(2, 1, sizes, dealt, new int[] {1, 2}, Order.COLUMN_MAJOR, real))
        .map(TypeMap::toBytes)
        .toList();
  }

  @Override
  protected void read(byte[] input) {
    TypeMap type;
    try {
      type = TypeMap.fromBytes(input);
    } catch (DatatypeException e) {
      throw new DamagedDataException("the descriptor", e);
    }
    type.picture(100);
    type.values(input, 32);
    type.elementsIn(input.length);
    if (!TypeMap.fromBytes(type.toBytes()).equals(type) || type.toString().isEmpty()) {
      throw new AssertionError(type + " does not survive a round trip");
    }
  }
}
