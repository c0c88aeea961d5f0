package io.dogear.image.jdk.io;

import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.base.failure.RestartRefusedException;
import io.dogear.base.jdk.JdkInternals;
import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.files.format.FileUse;
import io.dogear.files.tracking.MemoryMapping;
import io.dogear.files.tracking.ProgramFiles;
import io.dogear.image.adapter.Adapter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Field;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import sun.nio.ch.DirectBuffer;

/** Maps a read-only file again, for the buffer that mapped it and for each view of that. */
final class MappedBufferAdapter extends Adapter {
  private record Range(Path file, long offset, int bytes) {}

  private final ProgramFiles files;
  private final Map<Range, MappedByteBuffer> remapped = new HashMap<>();
  private @Nullable List<MemoryMapping> mappings;

  MappedBufferAdapter(ProgramFiles files) {
    super("mapped-buffer/1");
    this.files = files;
  }

  @Override
  public boolean handles(Class<?> type) {
    return DirectBuffer.class.isAssignableFrom(type);
  }

  @Override
  public boolean takes(Object buffer) {
    return root(buffer) instanceof MappedByteBuffer root
        && root.capacity() > 0
        && JdkInternals.get(root, "fd") != null;
  }

  private static Object root(Object buffer) {
    return ((DirectBuffer) buffer).attachment() instanceof DirectBuffer viewed
        ? root(viewed)
        : buffer;
  }

  private static long address(Object buffer) {
    return JdkInternals.get(buffer, "address", Long.class);
  }

  @Override
  public void save(Object buffer, RecordWriter out) {
    MappedByteBuffer root = (MappedByteBuffer) root(buffer);
    long address = address(root);
    if (mappings == null) {
      mappings = MemoryMapping.all();
    }
    MemoryMapping mapping =
        mappings.stream()
            .filter(m -> m.start() <= address && address < m.end())
            .findFirst()
            .orElseThrow(
                () ->
                    new CheckpointDeclinedException(
                        "a buffer whose file has been unmapped; drop it"));
    Path file = Path.of(mapping.file());
    if (mapping.writable() || !Files.isRegularFile(file)) {
      throw new CheckpointDeclinedException(
          "a writable or deleted mapping of " + file + "; use a channel instead");
    }
    try {
      files.holding(file, FileUse.READING);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    out.writeString(file.toString());
    out.writeLong(mapping.offset() + address - mapping.start());
    out.writeInt(root.capacity());
    out.writeLong(address(buffer) - address);
  }

  @Override
  public Object create(Class<?> type, RecordReader in) {
    Range range = new Range(files.relocate(Path.of(in.readString())), in.readLong(), in.readInt());
    MappedByteBuffer root = remapped.computeIfAbsent(range, MappedBufferAdapter::map);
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
