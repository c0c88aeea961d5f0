package io.dogear.datatype.buffer;

import io.dogear.datatype.DatatypeException;
import io.dogear.datatype.DatatypeException.Problem;
import io.dogear.datatype.Primitive;
import io.dogear.datatype.TypeMap;
import io.dogear.datatype.jdk.BufferAddresses;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Array;
import java.nio.Buffer;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import org.jspecify.annotations.Nullable;

/** What the kinds of Java buffer hold, and which types may be used over them. */
@SuppressWarnings("IfChainToSwitch") // A pattern switch is slower, and spins a class on first use.
final class BufferKinds {
  private BufferKinds() {}

  /** The size of an array of the number type with this id, or a negative number for any other. */
  static long bytesIfArrayOf(int primitiveId, @Nullable Object buffer) {
    return switch (primitiveId) {
      case 0, 8 -> buffer instanceof byte[] array ? array.length : -1;
      case 1 -> buffer instanceof char[] array ? 2L * array.length : -1;
      case 2 -> buffer instanceof short[] array ? 2L * array.length : -1;
      case 4 -> buffer instanceof int[] array ? 4L * array.length : -1;
      case 5 -> buffer instanceof long[] array ? 8L * array.length : -1;
      case 6 -> buffer instanceof float[] array ? 4L * array.length : -1;
      case 7 -> buffer instanceof double[] array ? 8L * array.length : -1;
      default -> -1;
    };
  }

  /** Whether a buffer is writable native memory that lasts as long as it is reachable. */
  static boolean isPlainDirect(Buffer buffer) {
    return buffer.isDirect() && !buffer.isReadOnly() && BufferAddresses.segment(buffer) == null;
  }

  /** The element of a primitive array, or null for anything else. */
  static @Nullable Primitive ofArray(@Nullable Object array) {
    if (array instanceof double[]) {
      return Primitive.DOUBLE;
    } else if (array instanceof int[]) {
      return Primitive.INT;
    } else if (array instanceof byte[]) {
      return Primitive.BYTE;
    } else if (array instanceof long[]) {
      return Primitive.LONG;
    } else if (array instanceof float[]) {
      return Primitive.FLOAT;
    } else if (array instanceof char[]) {
      return Primitive.CHAR;
    } else if (array instanceof short[]) {
      return Primitive.SHORT;
    }
    return array instanceof boolean[] ? Primitive.BOOLEAN : null;
  }

  static Primitive ofBuffer(Buffer buffer) {
    if (buffer instanceof DoubleBuffer) {
      return Primitive.DOUBLE;
    } else if (buffer instanceof IntBuffer) {
      return Primitive.INT;
    } else if (buffer instanceof LongBuffer) {
      return Primitive.LONG;
    } else if (buffer instanceof FloatBuffer) {
      return Primitive.FLOAT;
    } else if (buffer instanceof CharBuffer) {
      return Primitive.CHAR;
    }
    return buffer instanceof ShortBuffer ? Primitive.SHORT : Primitive.BYTE;
  }

  /** How much of the memory that a buffer was sliced from lies before the buffer's start. */
  static long bytesBefore(Object buffer) {
    if (!(buffer instanceof Buffer nio)) {
      return 0;
    } else if (nio.isDirect()) {
      return BufferAddresses.sliceOffsetBytes(nio);
    }
    return nio.hasArray() ? (long) nio.arrayOffset() * ofBuffer(nio).bytes() : 0;
  }

  static int elementBytes(Object buffer) {
    if (buffer instanceof Buffer nio) {
      return ofBuffer(nio).bytes();
    }
    Primitive element =
        ofArray(buffer instanceof Object[] rows ? NestedArray.firstRow(rows) : buffer);
    return element == null ? 1 : element.bytes();
  }

  /** Bytes take any type; other elements take only types that are made of them. */
  static void requireFit(Object buffer, Primitive element, TypeMap type) {
    if (element != type.uniformPrimitive() && element != Primitive.BYTE) {
      throw new DatatypeException(
          Problem.TYPE,
          "%s holds %s, so it cannot be used with the datatype %s; only bytes take any datatype"
              .formatted(describe(buffer), element, type));
    }
  }

  static DatatypeException refusal(@Nullable Object buffer, String reason) {
    return new DatatypeException(Problem.BUFFER, describe(buffer) + " " + reason);
  }

  private static String describe(@Nullable Object buffer) {
    if (buffer == null) {
      return "a null buffer";
    }
    String name = buffer.getClass().getTypeName();
    if (buffer.getClass().isArray()) {
      name = name.replaceFirst("\\[]", "[" + Array.getLength(buffer) + "]");
    } else if (buffer instanceof Buffer nio) {
      name = nio.getClass().getSimpleName() + " of " + nio.capacity();
    } else if (buffer instanceof MemorySegment segment) {
      name = "MemorySegment of " + segment.byteSize();
    }
    return "the buffer (" + name + ")";
  }
}
