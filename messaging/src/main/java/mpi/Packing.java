package mpi;

import io.dogear.datatype.Primitive;
import io.dogear.datatype.TypeMap;
import io.dogear.datatype.buffer.BufferRegion;
import io.dogear.messaging.ErrorClass;
import io.dogear.messaging.MpiErrorException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Pack and unpack. Primitives take their own size; objects take a length and their encoding. */
final class Packing {
  private static final TypeMap BYTE = TypeMap.of(Primitive.BYTE);

  private Packing() {}

  static int size(MpiMethod method, Comm comm, int count, Datatype type) {
    return Errors.guard(
        method,
        comm,
        () -> {
          TypeMap map = Datatype.mapOf(type);
          if (count < 0 || (count > 0 && map.size() > Integer.MAX_VALUE / count)) {
            throw new MpiErrorException(
                ErrorClass.COUNT,
                count + " items of " + map.size() + " bytes each do not fit in a Java array");
          }
          return map.holdsObjects() ? Integer.BYTES : (int) (count * map.size());
        });
  }

  static int pack(
      MpiMethod method,
      Comm comm,
      @Nullable Object data,
      int offset,
      int count,
      Datatype type,
      Object packed,
      int position) {
    return Errors.guard(
        method,
        comm,
        () -> {
          TypeMap map = BufferArguments.layout(method, data, type);
          BufferRegion from = BufferArguments.source(new BufferRegion(), data, offset, count, map);
          if (from.type().holdsObjects()) {
            byte[] encoded = from.encodeObjects();
            ByteBuffer framed = ByteBuffer.allocate(Integer.BYTES + encoded.length);
            framed.putInt(encoded.length).put(encoded);
            from.bindSource(framed, 0, framed.capacity(), BYTE);
          }
          int end = end(packed, position, from.packedBytes());
          BufferRegion.copy(
              from,
              BufferArguments.target(new BufferRegion(), packed, position, end - position, BYTE));
          if (packed instanceof mpjbuf.Buffer growing) {
            growing.setSize(end);
          }
          return end;
        });
  }

  static int unpack(
      MpiMethod method,
      Comm comm,
      Object packed,
      int position,
      @Nullable Object data,
      int offset,
      int count,
      Datatype type) {
    return Errors.guard(
        method,
        comm,
        () -> {
          TypeMap map = BufferArguments.layout(method, data, type);
          BufferRegion to = BufferArguments.target(new BufferRegion(), data, offset, count, map);
          byte[] bytes =
              packed instanceof mpjbuf.Buffer growing ? growing.array(0) : (byte[]) packed;
          if (to.type().holdsObjects()) {
            int start = end(bytes, position, Integer.BYTES);
            int end = end(bytes, start, ByteBuffer.wrap(bytes).getInt(position));
            to.decodeObjects(Arrays.copyOfRange(bytes, start, end));
            return end;
          }
          int end = end(bytes, position, to.packedBytes());
          BufferRegion.copy(
              BufferArguments.source(new BufferRegion(), bytes, position, end - position, BYTE),
              to);
          return end;
        });
  }

  private static int end(Object packed, int position, long bytes) {
    int limit = packed instanceof byte[] array ? array.length : Integer.MAX_VALUE;
    if (position < 0 || bytes < 0 || bytes > limit - position) {
      throw new MpiErrorException(
          ErrorClass.TRUNCATE,
          bytes + " bytes at position " + position + " do not fit a buffer of " + limit);
    }
    return position + (int) bytes;
  }
}
