package io.dogear.image.jdk.io;

import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.base.failure.RestartRefusedException;
import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.files.format.FileUse;
import io.dogear.files.jdk.FileDescriptors;
import io.dogear.files.tracking.FileNames;
import io.dogear.files.tracking.ProgramFiles;
import io.dogear.image.adapter.Adapter;
import java.io.FileDescriptor;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;

/** Saves an open file as its path, flags and position. The streams around it are plain data. */
final class DescriptorAdapter extends Adapter {
  private static final Set<String> COPIED = Set.of("parent", "otherParents", "closed", "append");
  private static final Set<String> STATELESS_DEVICES =
      Set.of("/dev/null", "/dev/zero", "/dev/random", "/dev/urandom");

  /** By descriptor. Such a name means the stream of whichever process the program then runs in. */
  private static final List<String> STANDARD_STREAMS =
      List.of("/dev/stdin", "/dev/stdout", "/dev/stderr");

  private final ProgramFiles files;

  DescriptorAdapter(ProgramFiles files) {
    super("file-descriptor/1", FileDescriptor.class);
    this.files = files;
  }

  @Override
  public void save(Object object, RecordWriter out) {
    FileDescriptor file = (FileDescriptor) object;
    out.writeBoolean(file.valid());
    if (!file.valid()) {
      return;
    }
    if (file.equals(FileDescriptor.in)) {
      throw new CheckpointDeclinedException(
          "a stream on FileDescriptor.in; read System.in instead");
    }
    try {
      int stream = files.standardStream(file);
      Path path = stream > 0 ? Path.of(STANDARD_STREAMS.get(stream)) : FileDescriptors.path(file);
      int flags = FileDescriptors.flags(file);
      if (FileNames.isData(path) && Files.isRegularFile(path)) {
        FileUse writing = FileDescriptors.appends(flags) ? FileUse.APPENDING : FileUse.WRITING;
        files.holding(path, FileDescriptors.writes(flags) ? writing : FileUse.READING);
      } else if (stream < 0 && !STATELESS_DEVICES.contains(path.toString())) {
        throw new CheckpointDeclinedException(
            "an open "
                + path
                + ", which is no regular file with a name; close it when you have finished with it, or close and reopen it in an org.crac Resource");
      }
      out.writeString(path.toString());
      out.writeInt(flags);
      out.writeLong(stream > 0 ? 0 : FileDescriptors.position(file));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public Object create(Class<?> type, RecordReader in) {
    if (!in.readBoolean()) {
      return new FileDescriptor();
    }
    String saved = in.readString();
    int flags = in.readInt();
    long position = in.readLong();
    Path path = files.relocate(Path.of(saved));
    int stream = STANDARD_STREAMS.indexOf(saved);
    try {
      FileDescriptor file =
          stream > 0
              ? FileDescriptors.duplicate(stream)
              : FileDescriptors.open(path, flags, position);
      if (stream > 0) {
        files.reopenedStandardStream(file, stream);
      } else if (FileNames.isData(path)) {
        files.reopened(file, path, flags);
      }
      return file;
    } catch (IOException e) {
      throw new RestartRefusedException(
          path + " was open at the checkpoint and can't be opened again: " + e.getMessage());
    }
  }

  @Override
  public boolean copies(Field field) {
    return COPIED.contains(field.getName());
  }
}
