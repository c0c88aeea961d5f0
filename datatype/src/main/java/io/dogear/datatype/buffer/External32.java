package io.dogear.datatype.buffer;

import static java.nio.ByteOrder.BIG_ENDIAN;

import io.dogear.base.jdk.Memory;
import io.dogear.datatype.TypeMap;
import io.dogear.datatype.plan.TypePlans;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/**
 * Packs and unpacks in MPI's portable representation, {@code external32}. Each of Java's primitives
 * has its usual size there, so the representation differs from the native one only in being
 * big-endian. A range of packed bytes may begin and end inside a primitive.
 */
public final class External32 {
  private static final int PIECE_BYTES = 1 << 14;

  /** Holds a piece, widened to whole primitives. Both views are of the same array. */
  private final byte[] stage = new byte[PIECE_BYTES + 2 * Long.BYTES];

  private final ByteBuffer nativeView = ByteBuffer.wrap(stage).order(ByteOrder.nativeOrder());
  private final ByteBuffer portableView = ByteBuffer.wrap(stage).order(BIG_ENDIAN);
  private int swapped;

  /** As {@link BufferRegion#pack}. */
  public void pack(
      BufferRegion region, long packedOffset, @Nullable Object base, long address, long bytes) {
    for (long done = 0; done < bytes; done += PIECE_BYTES) {
      long at = packedOffset + done;
      long some = Math.min(PIECE_BYTES, bytes - done);
      long from = boundary(region.type(), at, -1);
      load(region, from, boundary(region.type(), at + some, 1));
      Memory.copy(stage, Memory.BYTES + at - from, base, address + done, some);
    }
  }

  /** As {@link BufferRegion#unpack}. */
  public void unpack(
      BufferRegion region, long packedOffset, @Nullable Object base, long address, long bytes) {
    for (long done = 0; done < bytes; done += PIECE_BYTES) {
      long at = packedOffset + done;
      long some = Math.min(PIECE_BYTES, bytes - done);
      long from = boundary(region.type(), at, -1);
      long to = boundary(region.type(), at + some, 1);
      if (to - from > some) {
        // The other bytes of a split primitive keep their values.
        load(region, from, to);
      }
      Memory.copy(base, address + done, stage, Memory.BYTES + at - from, some);
      swap(region.type(), from, to);
      region.unpack(from, stage, Memory.BYTES, to - from);
    }
  }

  /** The nearest packed offset in a direction that is not inside a primitive. */
  private static long boundary(TypeMap type, long packedOffset, int direction) {
    long at = packedOffset;
    while (type.elementsIn(at) < 0) {
      at += direction;
    }
    return at;
  }

  private void load(BufferRegion region, long from, long to) {
    region.pack(from, stage, Memory.BYTES, to - from);
    swap(region.type(), from, to);
  }

  private void swap(TypeMap type, long from, long to) {
    swapped = 0;
    TypePlans.walkPrimitives(type, from, to, this::swapNext);
  }

  private void swapNext(int width, long bytes) {
    int start = swapped;
    int end = start + (int) bytes;
    if (width == Long.BYTES) {
      for (int at = start; at < end; at += Long.BYTES) {
        portableView.putLong(at, nativeView.getLong(at));
      }
    } else if (width == Integer.BYTES) {
      for (int at = start; at < end; at += Integer.BYTES) {
        portableView.putInt(at, nativeView.getInt(at));
      }
    } else if (width == Short.BYTES) {
      for (int at = start; at < end; at += Short.BYTES) {
        portableView.putShort(at, nativeView.getShort(at));
      }
    }
    swapped = end;
  }
}
