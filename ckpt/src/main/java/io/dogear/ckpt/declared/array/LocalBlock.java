package io.dogear.ckpt.declared.array;

import io.dogear.base.jdk.Memory;
import io.dogear.datatype.DatatypeException;
import io.dogear.datatype.Order;
import io.dogear.datatype.Primitive;
import io.dogear.datatype.TypeMap;
import io.dogear.datatype.buffer.BufferRegion;
import io.dogear.store.part.PartBytes;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Array;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.function.Supplier;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * A block of a global array in this process's memory. A block may be invalid: see {@link #fault}.
 *
 * @param box where the block lies in the global array
 * @param localShape the shape of the row-major array in the buffer, ghost cells included
 * @param localStart where the block starts in that local array
 * @param buffer is asked anew at each use, since programs swap their buffers
 */
@SuppressWarnings("ArrayRecordComponent") // Nothing changes the arrays of a block.
public record LocalBlock(
    Hyperslab box,
    long[] localShape,
    long[] localStart,
    Supplier<? extends @Nullable Object> buffer) {

  /** A block that fills its buffer, or the start of that buffer. */
  public static LocalBlock dense(Hyperslab box, Object buffer) {
    return new LocalBlock(box, box.size(), new long[box.dimensions()], () -> buffer);
  }

  /** A checksum of the blocks without their ghost cells, or empty if a buffer no longer fits. */
  public static OptionalLong checksum(List<LocalBlock> blocks, Primitive element) {
    CRC32C sum = new CRC32C();
    byte[] stage = new byte[PartBytes.STAGE_BYTES];
    BufferRegion region = new BufferRegion();
    for (LocalBlock block : blocks.stream().filter(each -> !each.box.isEmpty()).toList()) {
      Object memory = block.buffer.get();
      if (block.fault(memory, element) != null) {
        return OptionalLong.empty();
      }
      region.bindSource(memory, 0, 1, block.typeOf(block.box, element));
      for (long done = 0; done < region.packedBytes(); done += stage.length) {
        int some = (int) Math.min(stage.length, region.packedBytes() - done);
        region.pack(done, stage, Memory.BYTES, some);
        sum.update(stage, 0, some);
      }
    }
    return OptionalLong.of(sum.getValue());
  }

  /** The datatype that picks a part of the block out of the buffer. */
  TypeMap typeOf(Hyperslab part, Primitive element) {
    long[] first = part.each(d -> localStart[d] + part.start()[d] - box.start()[d]);
    return TypeMap.subarray(localShape, part.size(), first, Order.ROW_MAJOR, TypeMap.of(element));
  }

  /** Why this buffer can't be the block's, or null. The box must lie in its array. */
  @Nullable String fault(@Nullable Object memory, Primitive element) {
    if (!new Hyperslab(localStart, box.size()).liesIn(localShape)) {
      return "does not fit at %s in a local array of %s"
          .formatted(Arrays.toString(localStart), Coordinates.shape(localShape));
    }
    if (box.isEmpty()) {
      return null;
    }
    if (memory == null) {
      return "has no buffer; give the block a buffer with Block.in";
    }
    try {
      BufferRegion.requireOwnPrimitive(memory, TypeMap.of(element));
      new BufferRegion().bindTarget(memory, 0, 1, typeOf(box, element));
      return misfit(memory, element);
    } catch (DatatypeException | ArithmeticException e) {
      return "does not fit its buffer: " + e.getMessage();
    }
  }

  /** A buffer that is merely large enough would hide forgotten ghost cells. */
  private @Nullable String misfit(Object memory, Primitive element) {
    long[] lengths = lengthsOf(memory);
    long bytes = Hyperslab.whole(lengths).volume() * BufferRegion.elementBytes(memory);
    boolean sameRows =
        lengths.length == 1
            || lengths.length != localShape.length
            || Arrays.equals(lengths, 0, lengths.length - 1, localShape, 0, lengths.length - 1);
    if (!sameRows
        || bytes != Math.multiplyExact(Hyperslab.whole(localShape).volume(), element.bytes())) {
      return "needs a buffer of exactly %s elements with its ghost cells, but has a %s of %s"
          .formatted(
              Coordinates.shape(localShape),
              memory.getClass().getSimpleName(),
              Coordinates.shape(lengths));
    }
    if (element.bytes() > 1 && memory instanceof Buffer nio && !isNative(nio)) {
      return "has a buffer that is not in native byte order";
    }
    return null;
  }

  private static long[] lengthsOf(Object memory) {
    if (memory instanceof MemorySegment segment) {
      return new long[] {segment.byteSize()};
    } else if (memory instanceof Buffer nio) {
      return new long[] {nio.capacity()};
    }
    return Stream.iterate(
            memory, Objects::nonNull, a -> a instanceof Object[] rows ? rows[0] : null)
        .mapToLong(Array::getLength)
        .toArray();
  }

  private static boolean isNative(Buffer buffer) {
    ByteOrder order =
        switch (buffer) {
          case ByteBuffer bytes -> bytes.order();
          case CharBuffer chars -> chars.order();
          case ShortBuffer shorts -> shorts.order();
          case IntBuffer ints -> ints.order();
          case LongBuffer longs -> longs.order();
          case FloatBuffer floats -> floats.order();
          case DoubleBuffer doubles -> doubles.order();
        };
    return order.equals(ByteOrder.nativeOrder());
  }
}
