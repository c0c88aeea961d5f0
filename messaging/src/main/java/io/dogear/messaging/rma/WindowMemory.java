package io.dogear.messaging.rma;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.datatype.Primitive;
import io.dogear.datatype.TypeMap;
import io.dogear.datatype.buffer.BufferRegion;
import io.dogear.datatype.jdk.BufferAddresses;
import io.dogear.messaging.ErrorClass;
import io.dogear.messaging.MpiErrorException;
import io.dogear.messaging.engine.WindowFrame;
import java.nio.Buffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The memory that this rank exposes in one window: a single buffer, or the buffers that are
 * attached to a dynamic window. Displacements here are in bytes.
 *
 * <p>A Java program has no addresses, which would not survive a restart either. So the displacement
 * of an attached buffer is the end of the last buffer that is attached at that moment, or 0.
 */
public final class WindowMemory {
  private static final TypeMap BYTE = TypeMap.of(Primitive.BYTE);

  private record Part(@Nullable Object buffer, long start, long bytes) {
    long end() {
      return start + bytes;
    }
  }

  /** In the order of their displacements. */
  private final List<Part> parts = new ArrayList<>();

  private final boolean dynamic;
  private final long unitBytes;

  private WindowMemory(boolean dynamic, long unitBytes) {
    this.dynamic = dynamic;
    this.unitBytes = unitBytes;
  }

  /**
   * The first bytes of a buffer.
   *
   * @param unitBytes what the origins' displacements are multiplied by
   * @throws DatatypeException if those bytes of the buffer can't be written
   */
  public static WindowMemory fixed(@Nullable Object buffer, long bytes, long unitBytes) {
    WindowMemory memory = new WindowMemory(false, unitBytes);
    new BufferRegion().bindTarget(buffer, 0, bytes, BYTE);
    memory.parts.add(new Part(buffer, 0, bytes));
    return memory;
  }

  /** Memory with no buffer attached yet. */
  public static WindowMemory dynamic() {
    return new WindowMemory(true, 1);
  }

  boolean isDynamic() {
    return dynamic;
  }

  /** The size of fixed memory. */
  long bytes() {
    return dynamic ? 0 : parts.getFirst().bytes;
  }

  long unitBytes() {
    return unitBytes;
  }

  /** Exposes the first bytes of a buffer. */
  public void attach(Object buffer, long bytes) {
    requireDynamic();
    new BufferRegion().bindTarget(buffer, 0, bytes, BYTE);
    int index = parts.size();
    if (endBefore(index) + bytes > Integer.MAX_VALUE) {
      index = firstGap(bytes);
    }
    parts.add(index, new Part(buffer, endBefore(index), bytes));
  }

  private int firstGap(long bytes) {
    for (int index = 0; index < parts.size(); index++) {
      if (endBefore(index) + bytes <= parts.get(index).start) {
        return index;
      }
    }
    throw new MpiErrorException(
        ErrorClass.RMA_ATTACH,
        "%d more bytes do not fit the dynamic window, whose displacements end at 2 GiB; detach a buffer, or use a second window"
            .formatted(bytes));
  }

  private long endBefore(int index) {
    return index == 0 ? 0 : parts.get(index - 1).end();
  }

  public void detach(Object buffer) {
    parts.remove(indexOf(buffer));
  }

  /** Where an attached buffer begins. */
  public long displacementOf(Object buffer) {
    return parts.get(indexOf(buffer)).start;
  }

  private int indexOf(Object buffer) {
    requireDynamic();
    for (int index = parts.size() - 1; index >= 0; index--) {
      if (startTogether(parts.get(index).buffer, buffer)) {
        return index;
      }
    }
    throw new MpiErrorException(ErrorClass.BASE, "the buffer is not attached to this window");
  }

  /** MPI names a buffer by its address, so another view of the same memory will do. */
  @SuppressWarnings("ReferenceEquality") // Buffers with equal contents are not the same memory.
  private static boolean startTogether(@Nullable Object attached, Object buffer) {
    return attached == buffer
        || (attached instanceof Buffer first
            && buffer instanceof Buffer second
            && BufferAddresses.base(first) == BufferAddresses.base(second)
            && BufferAddresses.address(first) == BufferAddresses.address(second));
  }

  private void requireDynamic() {
    if (!dynamic) {
      throw new MpiErrorException(
          ErrorClass.RMA_FLAVOR,
          "buffers can be attached only to a dynamic window, which new Win(info, comm) makes");
    }
  }

  /** Binds a region to the whole of a frame's access, or returns false if no buffer holds that. */
  boolean bind(BufferRegion region, WindowFrame frame) {
    long low = lowest(frame.displacement(), frame.count(), frame.type());
    Part part = dynamic ? lastUpTo(low) : parts.getFirst();
    if (part == null
        || low < part.start
        || highest(frame.displacement(), frame.count(), frame.type()) > part.end()) {
      return false;
    }
    region.bindTarget(part.buffer, frame.displacement() - part.start, frame.count(), frame.type());
    return true;
  }

  private @Nullable Part lastUpTo(long displacement) {
    int from = 0;
    int to = parts.size();
    while (from < to) {
      int middle = (from + to) >>> 1;
      if (parts.get(middle).start <= displacement) {
        from = middle + 1;
      } else {
        to = middle;
      }
    }
    return from == 0 ? null : parts.get(from - 1);
  }

  /** The displacement of the lowest byte of some items, of which there is at least one. */
  static long lowest(long displacement, int count, TypeMap type) {
    long last = Math.multiplyExact(type.extent(), count - 1);
    return Math.addExact(Math.addExact(displacement, type.trueLowerBound()), Math.min(last, 0));
  }

  /** The displacement just past the highest byte of those items. */
  static long highest(long displacement, int count, TypeMap type) {
    long last = Math.multiplyExact(type.extent(), count - 1);
    long first = Math.addExact(displacement, type.trueLowerBound());
    return Math.addExact(Math.addExact(first, type.trueExtent()), Math.max(last, 0));
  }

  void save(RecordWriter out) {
    out.writeBoolean(dynamic);
    out.writeLong(unitBytes);
    out.writeInt(parts.size());
    for (Part part : parts) {
      out.writeReference(part.buffer, "window memory");
      out.writeLong(part.start);
      out.writeLong(part.bytes);
    }
  }

  static WindowMemory load(RecordReader in) {
    WindowMemory memory = new WindowMemory(in.readBoolean(), in.readLong());
    for (int left = in.readCount(); left > 0; left--) {
      memory.parts.add(new Part(in.readReference(), in.readLong(), in.readLong()));
    }
    if (!memory.dynamic && memory.parts.size() != 1) {
      throw in.malformed("a window has " + memory.parts.size() + " buffers in place of one");
    }
    return memory;
  }
}
