package io.dogear.image.jdk.io;

import io.dogear.base.failure.RestartRefusedException;
import io.dogear.base.jdk.JdkInternals;
import io.dogear.base.record.RecordReader;
import io.dogear.files.tracking.ProgramFiles;
import io.dogear.image.adapter.Adapter;
import java.io.IOException;
import java.lang.reflect.Field;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import sun.nio.ch.DirectBuffer;

/** Reads the read-only mappings of format 1, which saved each view of a mapping on its own. */
final class Format1MappingAdapter extends Adapter {
  private record Range(Path file, long offset, int bytes) {}

  private final ProgramFiles files;
  private final Map<Range, MappedByteBuffer> remapped = new HashMap<>();

  Format1MappingAdapter(ProgramFiles files) {
    super("mapped-buffer/1");
    this.files = files;
  }

  @Override
  public boolean handles(Class<?> type) {
    return DirectBuffer.class.isAssignableFrom(type);
  }

  @Override
  public boolean takes(Object buffer) {
    return false;
  }

  private static long address(Object buffer) {
    return JdkInternals.get(buffer, "address", Long.class);
  }

  @Override
  public Object create(Class<?> type, RecordReader in) {
    Range range = new Range(files.relocate(Path.of(in.readString())), in.readLong(), in.readInt());
    MappedByteBuffer root = remapped.computeIfAbsent(range, Format1MappingAdapter::map);
    Object buffer = JdkInternals.allocate(type);
    JdkInternals.set(buffer, "address", address(root) + in.readLong());
    JdkInternals.set(buffer, "att", root);
    return buffer;
  }

  private static MappedByteBuffer map(Range range) {
    try (FileChannel channel = FileChannel.open(range.file)) {
      return channel.map(FileChannel.MapMode.READ_ONLY, range.offset, range.bytes);
    } catch (IOException e) {
      throw new RestartRefusedException(
          range.file + " was mapped at the checkpoint and can't be mapped again: " + e);
    }
  }

  @Override
  public boolean copies(Field field) {
    return field.getType().isPrimitive() && !field.getName().equals("address");
  }
}
