package io.dogear.image.jdk.adapter;

import static io.dogear.base.jdk.JdkInternals.UNSAFE;

import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.image.adapter.Adapter;
import io.dogear.image.adapter.MemoryReader;
import io.dogear.image.adapter.MemoryWriter;
import io.dogear.image.jdk.hotspot.FieldOffsets;
import java.lang.reflect.Field;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.MappedByteBuffer;
import sun.nio.ch.DirectBuffer;

/**
 * Saves the buffers that {@code allocateDirect} made, with their memory. The restored memory is as
 * well aligned as the old, and the collector frees it as usual.
 */
final class DirectBufferAdapter extends Adapter {
  static final long ADDRESS = UNSAFE.objectFieldOffset(Buffer.class, "address");
  private static final long CAPACITY = UNSAFE.objectFieldOffset(Buffer.class, "capacity");
  private static final int PAGE_BYTES = 4096;
  private static final int CACHE_LINE_BYTES = 64;

  DirectBufferAdapter() {
    super("direct-buffer/1", MappedByteBuffer.class);
  }

  @Override
  public boolean takes(Object object) {
    return ((DirectBuffer) object).cleaner() != null
        && FieldOffsets.reference(object, "fd") == null;
  }

  @Override
  @SuppressWarnings("ReferenceEquality")
  public void save(Object object, RecordWriter out) {
    Object cleaner = ((DirectBuffer) object).cleaner();
    if (FieldOffsets.reference(cleaner, "next") == cleaner) {
      throw new CheckpointDeclinedException(
          "a direct buffer whose memory was freed; drop it when you free it");
    }
    long address = UNSAFE.getLong(object, ADDRESS);
    int capacity = ((Buffer) object).capacity();
    out.writeLong(capacity);
    out.writeLong(address % PAGE_BYTES);
    ((MemoryWriter) out).writeMemory(address, capacity);
  }

  @Override
  public Object create(Class<?> type, RecordReader in) {
    int capacity = Math.toIntExact(((MemoryReader) in).readMemorySize());
    int alignment = capacity < PAGE_BYTES ? CACHE_LINE_BYTES : PAGE_BYTES;
    int slack = Math.min(alignment - 1, Integer.MAX_VALUE - capacity);
    ByteBuffer buffer = ByteBuffer.allocateDirect(capacity + slack);
    long start = UNSAFE.getLong(buffer, ADDRESS);
    long shift = Math.floorMod(in.readLong() - start, alignment);
    // The cleaner has its own copy of the address and size.
    long address = shift <= slack ? start + shift : start;
    UNSAFE.putLong(buffer, ADDRESS, address);
    UNSAFE.putInt(buffer, CAPACITY, capacity);
    ((MemoryReader) in).readMemoryLater(address, capacity);
    return buffer;
  }

  @Override
  public boolean copies(Field field) {
    return switch (field.getName()) {
      case "mark", "position", "limit", "bigEndian", "nativeByteOrder" -> true;
      default -> false;
    };
  }

  @Override
  public void loadContents(Object object, RecordReader in) {
    ViewAdapter.checkPositions((Buffer) object, in);
  }
}
