package io.dogear.messaging.reduce;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dogear.datatype.Primitive;
import io.dogear.datatype.TypeMap;
import io.dogear.datatype.buffer.BufferRegion;
import io.dogear.messaging.MpiErrorException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.EnumSet;
import java.util.Random;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ReducerTest {
  private static final int COUNT = 7001;

  private static void reduce(Object in, Object inout, int count, TypeMap type, ReduceOperator op) {
    BufferRegion a = new BufferRegion();
    BufferRegion b = new BufferRegion();
    a.bindSource(in, 0, count, type);
    b.bindTarget(inout, 0, count, type);
    Reducer.reduceLocal(a, b, op);
  }

  private static long model(BuiltinOperator op, long a, long b) {
    return switch (op) {
      case MAX -> Math.max(a, b);
      case MIN -> Math.min(a, b);
      case SUM -> a + b;
      case PROD -> a * b;
      case LAND -> a != 0 && b != 0 ? 1 : 0;
      case LOR -> a != 0 || b != 0 ? 1 : 0;
      case LXOR -> (a != 0) != (b != 0) ? 1 : 0;
      case BAND -> a & b;
      case BOR -> a | b;
      default -> a ^ b;
    };
  }

  private static Object array(Primitive type, long[] values) {
    ByteBuffer bytes =
        ByteBuffer.allocate(values.length * type.bytes()).order(ByteOrder.nativeOrder());
    for (long value : values) {
      switch (type) {
        case BYTE, BOOLEAN -> bytes.put((byte) value);
        case CHAR, SHORT -> bytes.putShort((short) value);
        case INT -> bytes.putInt((int) value);
        case FLOAT -> bytes.putFloat((float) value);
        case DOUBLE -> bytes.putDouble((double) value);
        default -> bytes.putLong(value);
      }
    }
    return bytes.array();
  }

  private static long draw(Primitive type, Random random) {
    long bits = random.nextInt(3) == 0 ? 0 : random.nextLong() << random.nextInt(8 * type.bytes());
    return switch (type) {
      case BOOLEAN -> random.nextInt(2);
      case BYTE -> (byte) bits;
      case CHAR -> (char) bits;
      case SHORT -> (short) bits;
      case INT -> (int) bits;
      case LONG -> bits;
      default -> random.nextInt(500) * 2L - 501;
    };
  }

  @ParameterizedTest
  @EnumSource(
      names = {"PACKED", "OBJECT"},
      mode = EnumSource.Mode.EXCLUDE)
  void everyOperatorMatchesPlainArithmeticOrIsRefused(Primitive primitive) {
    Random random = new Random(1);
    long[] a = IntStream.range(0, COUNT).mapToLong(i -> draw(primitive, random)).toArray();
    long[] b = IntStream.range(0, COUNT).mapToLong(i -> draw(primitive, random)).toArray();
    TypeMap type = TypeMap.of(primitive);
    Set<BuiltinOperator> undefined =
        switch (primitive) {
          case FLOAT, DOUBLE -> EnumSet.range(BuiltinOperator.LAND, BuiltinOperator.BXOR);
          case BOOLEAN -> EnumSet.of(BuiltinOperator.SUM, BuiltinOperator.PROD);
          default -> Set.of();
        };
    for (BuiltinOperator op : EnumSet.range(BuiltinOperator.MAX, BuiltinOperator.BXOR)) {
      Object in = array(primitive, a);
      Object inout = array(primitive, b);
      if (undefined.contains(op)) {
        assertThatThrownBy(() -> reduce(in, inout, COUNT, type, op))
            .hasMessageContaining(op + " is not defined");
      } else {
        reduce(in, inout, COUNT, type, op);
        long[] expected = IntStream.range(0, COUNT).mapToLong(i -> model(op, a[i], b[i])).toArray();
        assertThat(inout).as("%s", op).isEqualTo(array(primitive, expected));
        assertThat(in).isEqualTo(array(primitive, a));
      }
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"SHORT", "INT", "LONG", "FLOAT", "DOUBLE"})
  void pairsOfOnePrimitiveKeepTheLowerIndexOnATie(Primitive primitive) {
    TypeMap pair = TypeMap.contiguous(2, TypeMap.of(primitive));
    Object in = array(primitive, new long[] {-1, 9, 5, 9, 2, 1, 2, 9});
    long[] other = {3, 4, 3, 4, 2, 4, 2, 4};
    Object least = array(primitive, other);
    Object greatest = array(primitive, other);
    reduce(in, least, 4, pair, BuiltinOperator.MINLOC);
    reduce(in, greatest, 4, pair, BuiltinOperator.MAXLOC);
    assertThat(least).isEqualTo(array(primitive, new long[] {-1, 9, 3, 4, 2, 1, 2, 4}));
    assertThat(greatest).isEqualTo(array(primitive, new long[] {3, 4, 5, 9, 2, 1, 2, 4}));
  }

  @ParameterizedTest
  @EnumSource(names = {"SHORT", "LONG", "FLOAT", "DOUBLE"})
  void pairsWithAnIntAreFoundInAStruct(Primitive value) {
    int indexAt = Math.max(4, value.bytes());
    TypeMap[] fields = {TypeMap.of(value), TypeMap.of(Primitive.INT)};
    TypeMap pair = TypeMap.struct(new long[] {1, 1}, new long[] {0, indexAt}, fields);
    BiFunction<Long, Integer, ByteBuffer> holding =
        (number, index) ->
            ByteBuffer.allocate(16)
                .put(0, (byte[]) array(value, new long[] {number}))
                .putInt(indexAt, index);
    ByteBuffer inout = holding.apply(-5L, 1);
    reduce(holding.apply(2L, 7), inout, 1, pair, BuiltinOperator.MAXLOC);
    assertThat(inout).isEqualTo(holding.apply(2L, 7));
    assertThatThrownBy(() -> reduce(inout, inout, 1, pair, BuiltinOperator.SUM))
        .isInstanceOf(MpiErrorException.class);
  }

  @Test
  void notANumberWinsFromEitherSide() {
    double[] inout = {1, 0, Double.NaN, 0};
    reduce(
        new double[] {Double.NaN, 1, 1, 1},
        inout,
        2,
        TypeMap.contiguous(2, TypeMap.of(Primitive.DOUBLE)),
        BuiltinOperator.MINLOC);
    assertThat(inout).isEqualTo(new double[] {Double.NaN, 1, Double.NaN, 0});
  }

  @ParameterizedTest
  @EnumSource(names = {"FLOAT", "DOUBLE"})
  void complexNumbersAreMultipliedAndAddedButNotOrdered(Primitive part) {
    TypeMap complex = TypeMap.contiguous(2, TypeMap.of(part));
    Object inout = array(part, new long[] {3, 4});
    reduce(array(part, new long[] {1, 2}), inout, 1, complex, BuiltinOperator.PROD.onComplex());
    reduce(array(part, new long[] {1, 2}), inout, 1, complex, BuiltinOperator.SUM.onComplex());
    assertThat(inout).isEqualTo(array(part, new long[] {-4, 12}));
    assertThatThrownBy(BuiltinOperator.MAX::onComplex).hasMessageContaining("complex");
  }

  @Test
  void aDerivedTypeLeavesItsGapsAlone() {
    int[][] inout = {{1, 2}, {3, 4}};
    TypeMap column = TypeMap.vector(2, 1, 2, TypeMap.of(Primitive.INT));
    reduce(new int[] {10, 20, 30}, inout, 1, column, BuiltinOperator.SUM);
    assertThat(inout).isDeepEqualTo(new int[][] {{11, 2}, {33, 4}});
    reduce(new int[] {7, 8, 9}, inout, 1, column, BuiltinOperator.REPLACE);
    reduce(new int[3], inout, 1, column, BuiltinOperator.NO_OP);
    assertThat(inout).isDeepEqualTo(new int[][] {{7, 2}, {9, 4}});
  }
}
