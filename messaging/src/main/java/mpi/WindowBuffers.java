package mpi;

import io.dogear.datatype.buffer.BufferRegion;
import io.dogear.messaging.ErrorClass;
import io.dogear.messaging.MpiErrorException;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import org.jspecify.annotations.Nullable;

/** Sizes and allocates the memory of windows, which the API counts in a buffer's elements. */
final class WindowBuffers {
  private WindowBuffers() {}

  /** The bytes in this many of a buffer's elements. */
  static long bytes(@Nullable Buffer buffer, int elements) {
    if (elements < 0) {
      throw new MpiErrorException(ErrorClass.SIZE, "the size is negative: " + elements);
    }
    return (long) elements * (buffer == null ? 1 : BufferRegion.elementBytes(buffer));
  }

  /** The given buffer if it has room for this many elements, or else a new buffer of its kind. */
  static Buffer allocate(@Nullable Buffer like, int elements, int flavor) {
    long bytes = bytes(like, elements);
    if (flavor != Win.FLAVOR_PRIVATE && flavor != Win.FLAVOR_SHARED) {
      throw new MpiErrorException(
          ErrorClass.RMA_FLAVOR,
          "the flavor must be Win.FLAVOR_PRIVATE or Win.FLAVOR_SHARED, not " + flavor);
    } else if (like != null && like.capacity() >= elements) {
      return like;
    } else if (bytes > Integer.MAX_VALUE) {
      throw new MpiErrorException(
          ErrorClass.SIZE, "a direct buffer holds less than 2 GiB, not " + bytes + " bytes");
    }
    ByteBuffer memory;
    try {
      memory = MPI.newByteBuffer((int) bytes);
    } catch (OutOfMemoryError e) {
      throw new MpiErrorException(
          ErrorClass.NO_MEM,
          "there is no room for a window of %d bytes; raise -J-XX:MaxDirectMemorySize"
              .formatted(bytes));
    }
    return switch (like) {
      case CharBuffer _ -> memory.asCharBuffer();
      case ShortBuffer _ -> memory.asShortBuffer();
      case IntBuffer _ -> memory.asIntBuffer();
      case LongBuffer _ -> memory.asLongBuffer();
      case FloatBuffer _ -> memory.asFloatBuffer();
      case DoubleBuffer _ -> memory.asDoubleBuffer();
      case null, default -> memory;
    };
  }
}
