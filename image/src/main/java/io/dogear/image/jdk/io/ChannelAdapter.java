package io.dogear.image.jdk.io;

import io.dogear.base.jdk.JdkInternals;
import io.dogear.base.jdk.PosixDescriptors;
import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.base.record.Records;
import io.dogear.files.jdk.FileDescriptors;
import io.dogear.files.tracking.ProgramFiles;
import io.dogear.image.adapter.Adapter;
import java.io.FileDescriptor;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ref.Cleaner;
import java.lang.reflect.Field;
import java.nio.channels.FileLock;
import java.util.List;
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

  private final ProgramFiles files;
  private final boolean withLocks;

  /** For the channels that hold locks, or for those that do not. */
  ChannelAdapter(ProgramFiles files, boolean withLocks) {
    super(withLocks ? "locked-file-channel/1" : "file-channel/1", FileChannelImpl.class);
    this.files = files;
    this.withLocks = withLocks;
  }

  private static List<FileLock> locksOf(Object channel) {
    Object table = JdkInternals.get(channel, "fileLockTable");
    Set<?> locks = table == null ? Set.of() : JdkInternals.get(table, "locks", Set.class);
    return locks.stream().map(FileLock.class::cast).filter(FileLock::isValid).toList();
  }

  @Override
  public boolean takes(Object channel) {
    return locksOf(channel).isEmpty() != withLocks;
  }

  /** A lock lasts as long as its channel, even if the program has not kept the lock. */
  @Override
  public void saveContents(Object channel, RecordWriter out) {
    if (withLocks) {
      List<FileLock> locks = locksOf(channel);
      Records.writeAll(out, locks, "its lock");
      locks.forEach(
          lock -> files.holdingLock(PosixDescriptors.of(lock.channel()), lock.isShared()));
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
    if (withLocks) {
      // Each lock puts itself back into the channel's table.
      Records.readAll(in, FileLock.class);
    }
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
