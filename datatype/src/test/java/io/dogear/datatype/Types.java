package io.dogear.datatype;

import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.dogear.base.jdk.Memory;
import io.dogear.datatype.DatatypeException.Problem;
import io.dogear.datatype.buffer.BufferRegion;
import java.util.Arrays;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** What the tests of this module share. */
public final class Types {
  public static final TypeMap BYTE = TypeMap.of(Primitive.BYTE);
  public static final TypeMap INT = TypeMap.of(Primitive.INT);
  public static final TypeMap FLOAT = TypeMap.of(Primitive.FLOAT);
  public static final TypeMap DOUBLE = TypeMap.of(Primitive.DOUBLE);
  public static final TypeMap OBJECT = TypeMap.of(Primitive.OBJECT);
  public static final TypeMap PADDED =
      struct(longs(0, 4, 8, 12, 16), BYTE, FLOAT, BYTE, FLOAT, INT);

  private Types() {}

  public static long[] longs(long... values) {
    return values;
  }

  /** A struct with one of each field. */
  public static TypeMap struct(long[] at, TypeMap... fields) {
    long[] ones = new long[at.length];
    Arrays.fill(ones, 1);
    return TypeMap.struct(ones, at, fields);
  }

  public static BufferRegion source(Object buffer, long origin, long count, TypeMap type) {
    var region = new BufferRegion();
    region.bindSource(buffer, origin, count, type);
    return region;
  }

  public static BufferRegion target(Object buffer, long origin, long count, TypeMap type) {
    var region = new BufferRegion();
    region.bindTarget(buffer, origin, count, type);
    return region;
  }

  public static byte[] packed(BufferRegion region) {
    byte[] bytes = new byte[(int) region.packedBytes()];
    region.pack(0, bytes, Memory.BYTES, bytes.length);
    return bytes;
  }

  public static void assertRefused(Problem problem, String words, ThrowingCallable call) {
    assertThatExceptionOfType(DatatypeException.class)
        .isThrownBy(call)
        .withMessageContaining(words)
        .extracting(DatatypeException::problem)
        .isEqualTo(problem);
  }
}
