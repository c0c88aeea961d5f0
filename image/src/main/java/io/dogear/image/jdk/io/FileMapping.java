package io.dogear.image.jdk.io;

import static java.util.Objects.requireNonNull;

import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.base.failure.RestartRefusedException;
import io.dogear.base.jdk.JdkInternals;
import io.dogear.files.jdk.FileDescriptors;
import io.dogear.files.tracking.MemoryMapping;
import io.dogear.files.tracking.ProgramFiles;
import io.dogear.image.adapter.MemoryReader;
import io.dogear.image.adapter.MemoryWriter;
import io.dogear.image.jdk.hotspot.JdkMethods;
import java.io.FileDescriptor;
import java.io.IOException;
import java.nio.file.Path;
import java.util.NavigableMap;
import org.jspecify.annotations.Nullable;

/** Saves and restores the JDK's record of one mapping, its <em>unmapper</em>, for one heap. */
public final class FileMapping {
  // How the JDK maps.
  private static final int READ_ONLY = 0;
  private static final int READ_WRITE = 1;
  private static final int PRIVATE = 2;

  private static final int O_RDWR = 2;
  private static final String DISPATCHER = "sun.nio.ch.UnixFileDispatcherImpl";

  private final ProgramFiles files;
  private @Nullable NavigableMap<Long, MemoryMapping> all;

  FileMapping(ProgramFiles files) {
    this.files = files;
  }

  /** The address of the first byte that the program asked to have mapped. */
  public static long addressOf(Object unmapper) {
    return JdkInternals.get(unmapper, "address", Long.class)
        + JdkInternals.get(unmapper, "pagePosition", Integer.class);
  }

  /**
   * Saves a mapping as its place in its file. A private mapping, and a mapping of a deleted file,
   * are the rank's own memory in all but name, so their bytes are saved.
   */
  void save(Object unmapper, MemoryWriter out) {
    long start = JdkInternals.get(unmapper, "address", Long.class);
    long bytes = JdkInternals.get(unmapper, "size", Long.class);
    if (all == null) {
      all = MemoryMapping.all();
    }
    MemoryMapping mapping = requireNonNull(MemoryMapping.at(start, all));
    boolean byValue = !mapping.shared() || mapping.deleted();
    if (mapping.deleted()
        && mapping.shared()
        && mapping.writable()
        && all.values().stream().anyMatch(mapping::overlaps)) {
      throw new CheckpointDeclinedException(
          "two mappings of the deleted file "
              + mapping.file()
              + "; delete it later, or map it once");
    }
    if (mapping.shared()) {
      files.holding(mapping, start);
    }
    out.writeInt(JdkInternals.get(unmapper, "pagePosition", Integer.class));
    out.writeInt(byValue ? PRIVATE : mapping.writable() ? READ_WRITE : READ_ONLY);
    out.writeLong(bytes);
    if (byValue) {
      out.writeMemory(start, bytes);
    } else {
      out.noteMoving(start, bytes);
      out.writeString(mapping.file());
      out.writeLong(mapping.offset() + start - mapping.start());
    }
  }

  /** Maps again, and returns the new unmapper. */
  Object restore(MemoryReader in) {
    int skipped = in.readInt();
    int mode = in.readInt();
    long bytes = mode == PRIVATE ? in.readMemorySize() : in.readLong();
    long start;
    if (mode == PRIVATE) {
      start = map(Path.of("/dev/zero"), mode, 0, bytes);
      in.readMemory(start, bytes);
    } else {
      start = map(files.relocate(Path.of(in.readString())), mode, in.readLong(), bytes);
    }
    return JdkInternals.construct(
        JdkInternals.type("sun.nio.ch.FileChannelImpl$DefaultUnmapper"),
        start,
        bytes,
        bytes - skipped,
        new FileDescriptor(),
        skipped);
  }

  /** A channel would lengthen a file that is shorter than the mapping. */
  private long map(Path path, int mode, long offset, long bytes) {
    int flags = mode == READ_WRITE ? O_RDWR : 0;
    try {
      FileDescriptor file = FileDescriptors.open(path, flags, 0);
      try {
        files.reopened(file, path, flags);
        long start =
            (long)
                requireNonNull(
                    JdkMethods.callStatic(DISPATCHER, "map0", file, mode, offset, bytes, false));
        if (mode == READ_WRITE) {
          files.remapped(file, offset, bytes, start);
        }
        return start;
      } finally {
        FileDescriptors.ACCESS.close(file);
      }
    } catch (IOException e) {
      throw new RestartRefusedException(
          path + " was mapped at the checkpoint and can't be mapped again: " + e.getMessage());
    }
  }
}
