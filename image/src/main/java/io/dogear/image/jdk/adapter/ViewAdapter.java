package io.dogear.image.jdk.adapter;

import static io.dogear.base.jdk.JdkInternals.UNSAFE;

import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.base.jdk.JdkInternals;
import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.image.adapter.Adapter;
import io.dogear.image.jdk.hotspot.FieldOffsets;
import io.dogear.image.jdk.hotspot.JdkMethods;
import io.dogear.image.jdk.io.FileMapping;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.nio.Buffer;
import java.nio.MappedByteBuffer;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import jdk.internal.access.JavaNioAccess;
import jdk.internal.access.SharedSecrets;
import jdk.internal.foreign.AbstractMemorySegmentImpl;
import jdk.internal.foreign.MemorySessionImpl;
import org.jspecify.annotations.Nullable;
import sun.nio.ch.DirectBuffer;
import sun.nio.ch.FileChannelImpl;

/**
 * Saves the buffers and segments that look at another object's memory. Their fields are copied, but
 * for the address, which is saved as an offset into the owner: an array, a direct or mapped buffer,
 * a segment's mapping, or one of an arena's allocations.
 */
final class ViewAdapter extends Adapter {
  private final IdentityHashMap<Object, List<ArenaAllocation>> allocations =
      new IdentityHashMap<>(0);
  private final IdentityHashMap<Object, TreeMap<Long, Integer>> byAddress =
      new IdentityHashMap<>(0);

  ViewAdapter() {
    super("memory-view/1");
  }

  @Override
  public boolean handles(Class<?> type) {
    return Buffer.class.isAssignableFrom(type)
        ? !type.getName().equals("java.nio.StringCharBuffer")
        : MemorySegment.class.isAssignableFrom(type);
  }

  @Override
  @SuppressWarnings("ReferenceEquality")
  public boolean takes(Object object) {
    return object != MemorySegment.NULL;
  }

  @Override
  public Object create(Class<?> type, RecordReader in) {
    if (!handles(type) || Modifier.isAbstract(type.getModifiers())) {
      throw in.malformed(type.getName() + " is no buffer or segment");
    }
    return JdkInternals.allocate(type);
  }

  @Override
  public boolean copies(Field field) {
    String name = field.getName();
    return field.getType() != long.class
        ? !name.equals("cleaner") && !name.equals("unmapper")
        : name.equals("length");
  }

  @Override
  public void saveContents(Object view, RecordWriter out) {
    Object owner = owner(view);
    long address = UNSAFE.getLong(view, addressOffset(view));
    int piece = 0;
    if (owner == null && address == 0 && bytes(view) == 0) {
      out.writeReference(null, "");
      return;
    }
    if (owner instanceof MemorySessionImpl session) {
      if (!session.isAlive()) {
        // Its memory is gone, and its scope keeps anyone from looking.
        out.writeReference(null, "");
        return;
      }
      Map.Entry<Long, Integer> below = piecesOf(session).floorEntry(address);
      piece = below == null ? -1 : below.getValue();
    }
    ArenaAllocation memory = owner == null || piece < 0 ? null : memory(owner, piece);
    if (memory == null || !fits(view, address - memory.address(), memory)) {
      throw new CheckpointDeclinedException(
          "foreign memory, which native code has handed out; allocate the memory from an arena or"
              + " with ByteBuffer.allocateDirect, or declare the program's state");
    }
    out.writeReference(owner, "its memory");
    out.writeInt(piece);
    out.writeLong(address - memory.address());
  }

  @Override
  public void loadContents(Object view, RecordReader in) {
    if (view instanceof Buffer buffer) {
      checkPositions(buffer, in);
    }
    Object owner = in.readReference();
    if (owner != null) {
      ArenaAllocation memory = memory(owner, in.readInt());
      long offset = in.readLong();
      if (!fits(view, offset, memory)) {
        throw in.malformed("a view lies outside its memory");
      }
      UNSAFE.putLong(view, addressOffset(view), memory.address() + offset);
      if (view instanceof MemorySegment segment && segment.isMapped()) {
        JdkInternals.set(
            view,
            "unmapper",
            owner instanceof Buffer whole
                ? JdkMethods.call(MappedByteBuffer.class, "unmapper", whole)
                : owner);
      }
    }
  }

  static void checkPositions(Buffer buffer, RecordReader in) {
    if (buffer.position() < 0
        || buffer.position() > buffer.limit()
        || buffer.limit() > buffer.capacity()) {
      throw in.malformed("a buffer's position or limit is out of bounds");
    }
  }

  private static @Nullable Object owner(Object view) {
    if (view instanceof AbstractMemorySegmentImpl segment) {
      if (!segment.isNative()) {
        return segment.unsafeGetBase();
      }
      Object scope = segment.scope();
      if (segment.isMapped() && segment.scope().isAlive()) {
        // A segment that was made from a mapped buffer has only a stand-in for the unmapper.
        Object unmapper = FieldOffsets.reference(segment, "unmapper");
        if (unmapper == null || isUnmapper(unmapper)) {
          return unmapper;
        }
      }
      if (ArenaAdapter.ownsMemory(scope.getClass())) {
        return scope;
      }
      boolean ofBuffer = !scope.equals(MemorySessionImpl.GLOBAL_SESSION);
      return ofBuffer && FieldOffsets.reference(scope, "ref") instanceof Buffer buffer
          ? buffer
          : null;
    }
    JavaNioAccess nio = SharedSecrets.getJavaNioAccess();
    Buffer buffer = (Buffer) view;
    if (!buffer.isDirect()) {
      return nio.getBufferBase(buffer);
    }
    MemorySegment segment = nio.bufferSegment(buffer);
    if (segment != null) {
      return owner(segment);
    }
    return buffer instanceof DirectBuffer direct && direct.attachment() instanceof Buffer whole
        ? whole
        : null;
  }

  private static boolean isUnmapper(Object object) {
    return object.getClass().getNestHost() == FileChannelImpl.class;
  }

  private ArenaAllocation memory(Object owner, int piece) {
    if (owner instanceof MemorySessionImpl session) {
      return allocationsOf(session).get(piece);
    }
    if (isUnmapper(owner)) {
      return new ArenaAllocation(
          FileMapping.addressOf(owner), JdkInternals.get(owner, "cap", Long.class), 1);
    }
    if (owner instanceof Buffer buffer) {
      return new ArenaAllocation(
          UNSAFE.getLong(buffer, DirectBufferAdapter.ADDRESS), bytes(buffer), 1);
    }
    long length = Array.getLength(owner);
    Class<?> type = owner.getClass();
    return new ArenaAllocation(
        UNSAFE.arrayBaseOffset(type), length * UNSAFE.arrayIndexScale(type), 1);
  }

  private List<ArenaAllocation> allocationsOf(MemorySessionImpl session) {
    return allocations.computeIfAbsent(session, _ -> ArenaAllocation.allOf(session));
  }

  private NavigableMap<Long, Integer> piecesOf(MemorySessionImpl session) {
    return byAddress.computeIfAbsent(
        session,
        _ -> {
          TreeMap<Long, Integer> pieces = new TreeMap<>();
          for (ArenaAllocation allocation : allocationsOf(session)) {
            pieces.put(allocation.address(), pieces.size());
          }
          return pieces;
        });
  }

  private static boolean fits(Object view, long offset, ArenaAllocation memory) {
    return offset >= 0 && bytes(view) >= 0 && bytes(view) <= memory.bytes() - offset;
  }

  private static long bytes(Object view) {
    return view instanceof Buffer buffer
        ? (long) buffer.capacity() << SharedSecrets.getJavaNioAccess().scaleShifts(buffer)
        : ((MemorySegment) view).byteSize();
  }

  private static long addressOffset(Object view) {
    return view instanceof MemorySegment segment
        ? FieldOffsets.offset(view.getClass(), segment.isNative() ? "min" : "offset")
        : DirectBufferAdapter.ADDRESS;
  }
}
