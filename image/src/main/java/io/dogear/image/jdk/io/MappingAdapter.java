package io.dogear.image.jdk.io;

import static java.util.Objects.requireNonNull;

import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.base.jdk.JdkInternals;
import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.files.tracking.ProgramFiles;
import io.dogear.image.adapter.Adapter;
import io.dogear.image.adapter.MemoryReader;
import io.dogear.image.adapter.MemoryWriter;
import io.dogear.image.jdk.hotspot.JdkMethods;
import java.io.FileDescriptor;
import java.lang.reflect.Field;
import java.nio.Buffer;
import java.nio.MappedByteBuffer;
import sun.nio.ch.DirectBuffer;

/**
 * Maps a file again for the owner of a mapping: the buffer that {@code FileChannel.map} returned,
 * or the unmapper behind a mapped segment. Their views are saved as all views are.
 */
final class MappingAdapter extends Adapter {
  private final FileMapping mappings;

  MappingAdapter(ProgramFiles files) {
    super(
        "file-mapping/1", MappedByteBuffer.class.getName(), "sun.nio.ch.FileChannelImpl$Unmapper");
    mappings = new FileMapping(files);
  }

  @Override
  public boolean takes(Object object) {
    return !(object instanceof DirectBuffer buffer)
        || (JdkInternals.get(buffer, "fd") != null
            && buffer.attachment() == null
            && JdkInternals.get(buffer, "segment") == null);
  }

  @Override
  @SuppressWarnings("ReferenceEquality")
  public void save(Object object, RecordWriter out) {
    Object unmapper = object;
    if (object instanceof DirectBuffer) {
      // A mapping of no bytes has no cleaner, and a cleaner that has run points to itself.
      Object cleaner = JdkInternals.get(object, "cleaner");
      if (cleaner != null && JdkInternals.get(cleaner, "next") == cleaner) {
        throw new CheckpointDeclinedException(
            "a buffer whose file has been unmapped; drop the buffer when you unmap it");
      }
      unmapper = cleaner == null ? null : JdkInternals.get(cleaner, "thunk");
    }
    out.writeBoolean(unmapper != null);
    if (unmapper != null) {
      mappings.save(unmapper, (MemoryWriter) out);
    }
  }

  @Override
  public Object create(Class<?> type, RecordReader in) {
    Object unmapper = in.readBoolean() ? mappings.restore((MemoryReader) in) : null;
    if (!MappedByteBuffer.class.isAssignableFrom(type)) {
      return requireNonNull(unmapper);
    }
    Object buffer = JdkInternals.allocate(type);
    JdkInternals.set(buffer, "fd", new FileDescriptor());
    if (unmapper != null) {
      JdkInternals.set(buffer, "address", FileMapping.addressOf(unmapper));
      JdkInternals.set(
          buffer,
          "cleaner",
          JdkMethods.callStatic("jdk.internal.ref.Cleaner", "create", buffer, unmapper));
    }
    return buffer;
  }

  @Override
  public boolean copies(Field field) {
    return Buffer.class.isAssignableFrom(field.getDeclaringClass())
        && field.getType().isPrimitive()
        && !field.getName().equals("address")
        && !field.getName().equals("isSync");
  }
}
