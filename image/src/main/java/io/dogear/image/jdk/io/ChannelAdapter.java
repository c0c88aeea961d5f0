package io.dogear.image.jdk.io;

import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.base.jdk.JdkInternals;
import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.files.jdk.FileDescriptors;
import io.dogear.image.adapter.Adapter;
import java.io.FileDescriptor;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ref.Cleaner;
import java.lang.reflect.Field;
import java.nio.channels.FileLock;
import java.util.Set;
import sun.nio.ch.FileChannelImpl;

/** Makes a file channel anew around its saved descriptor. */
final class ChannelAdapter extends Adapter {
  private static final Set<String> COPIED =
      Set.of(
          "fd",
          "path",
          "parent",
          "readable",
          "writable",
          "sync",
          "direct",
          "alignment",
          "uninterruptible",
          "closed");

  ChannelAdapter() {
    super("file-channel/1", FileChannelImpl.class);
  }

  @Override
  public void save(Object channel, RecordWriter out) {
    Object table = JdkInternals.get(channel, "fileLockTable");
    if (table == null) {
      return;
    }
    for (Object lock : JdkInternals.get(table, "locks", Set.class)) {
      if (((FileLock) lock).isValid()) {
        throw new CheckpointDeclinedException(
            "a lock on file "
                + JdkInternals.get(channel, "path")
                + "; release it before the next MPI call, or in an org.crac Resource");
      }
    }
  }

  @Override
  public Object create(Class<?> type, RecordReader in) {
    // Given a parent, the channel does not tie itself to this stand-in for its descriptor.
    return FileChannelImpl.open(new FileDescriptor(), "", false, false, false, false, () -> {});
  }

  @Override
  public boolean copies(Field field) {
    return COPIED.contains(field.getName());
  }

  @Override
  public void loadContents(Object channel, RecordReader in) {
    FileDescriptor file = JdkInternals.get(channel, "fd", FileDescriptor.class);
    Cleaner.Cleanable closer =
        () -> {
          try {
            FileDescriptors.ACCESS.close(file);
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        };
    JdkInternals.set(channel, "closer", closer);
  }
}
