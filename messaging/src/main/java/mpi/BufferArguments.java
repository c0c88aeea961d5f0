package mpi;

import io.dogear.datatype.Primitive;
import io.dogear.datatype.TypeMap;
import io.dogear.datatype.buffer.BufferRegion;
import io.dogear.messaging.dialect.Dialect;
import org.jspecify.annotations.Nullable;

/** Turns the API's ways to name data into regions and arrays. */
final class BufferArguments {
  private BufferArguments() {}

  /** What holds the data of a program's buffer. */
  static @Nullable Object storage(@Nullable Object buffer, int offset, int count) {
    return buffer instanceof mpjbuf.Buffer packed ? packed.array(offset + count) : buffer;
  }

  /** The layout to use over a buffer. Only Open MPI lets an array hold another primitive. */
  static TypeMap layout(MpiMethod method, @Nullable Object buffer, Datatype type) {
    TypeMap map = Datatype.mapOf(type);
    if (method.dialect() == Dialect.MPI_JAVA) {
      BufferRegion.requireOwnPrimitive(buffer, map);
    }
    return map;
  }

  static BufferRegion source(
      BufferRegion region, @Nullable Object buffer, int offset, int count, TypeMap type) {
    Object storage = storage(buffer, offset, count);
    region.bindSource(storage, BufferRegion.originOf(storage, offset, type), count, type);
    return region;
  }

  static BufferRegion target(
      BufferRegion region, @Nullable Object buffer, int offset, int count, TypeMap type) {
    Object storage = storage(buffer, offset, count);
    region.bindTarget(storage, BufferRegion.originOf(storage, offset, type), count, type);
    return region;
  }

  static void copyBytes(Object from, Object to, int bytes) {
    TypeMap type = TypeMap.of(Primitive.BYTE);
    BufferRegion.copy(
        source(new BufferRegion(), from, 0, bytes, type),
        target(new BufferRegion(), to, 0, bytes, type));
  }

  /** An array of at least this many bytes. */
  static Object newArray(Primitive element, int bytes) {
    int length = Math.ceilDiv(bytes, element.bytes());
    return switch (element) {
      case BYTE, PACKED -> new byte[length];
      case CHAR -> new char[length];
      case SHORT -> new short[length];
      case BOOLEAN -> new boolean[length];
      case INT -> new int[length];
      case LONG -> new long[length];
      case FLOAT -> new float[length];
      case DOUBLE -> new double[length];
      case OBJECT -> new Object[length];
    };
  }
}
