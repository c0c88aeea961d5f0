package io.dogear.ckpt.files;

import io.dogear.ckpt.Declined;
import io.dogear.ckpt.Refused;
import io.dogear.ckpt.files.format.Use;
import io.dogear.ckpt.heap.adapter.Adapter;
import io.dogear.messaging.state.RecordReader;
import io.dogear.messaging.state.RecordWriter;
import java.io.FileDescriptor;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;

/** Saves an open file as its path, flags and position. The streams around it are plain data. */
final class DescriptorAdapter implements Adapter {
  private static final Set<String> COPIED = Set.of("parent", "otherParents", "closed", "append");
  private static final Set<String> STATELESS_DEVICES =
      Set.of("/dev/null", "/dev/zero", "/dev/random", "/dev/urandom");

  /** By descriptor. Such a name means the stream of whichever process the program then runs in. */
  private static final List<String> STANDARD_STREAMS =
      List.of("/dev/stdin", "/dev/stdout", "/dev/stderr");

  private final ProgramFiles files;

  DescriptorAdapter(ProgramFiles files) {
    this.files = files;
  }

  @Override
  public String kind() {
    return "file-descriptor/1";
  }

  @Override
  public boolean handles(Class<?> type) {
    return type == FileDescriptor.class;
  }

  @Override
  public void save(Object object, RecordWriter out) {
    FileDescriptor file = (FileDescriptor) object;
    out.writeBoolean(file.valid());
    if (!file.valid()) {
      return;
    }
    if (file.equals(FileDescriptor.in)) {
      throw new Declined("a stream on FileDescriptor.in; read System.in instead");
    }
    try {
      int stream = files.standardStream(file);
      Path path = stream > 0 ? Path.of(STANDARD_STREAMS.get(stream)) : Descriptors.path(file);
      int flags = Descriptors.flags(file);
      if (FileNames.isData(path) && Files.isRegularFile(path)) {
        Use writing = Descriptors.appends(flags) ? Use.APPENDING : Use.WRITING;
        files.holding(path, Descriptors.writes(flags) ? writing : Use.READING);
      } else if (stream < 0 && !STATELESS_DEVICES.contains(path.toString())) {
        throw new Declined(
            "an open "
                + path
                + ", which is no regular file with a name; close it before the next MPI call, or in an org.crac Resource");
      }
      out.writeString(path.toString());
      out.writeInt(flags);
      out.writeLong(stream > 0 ? 0 : Descriptors.position(file));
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
          stream > 0 ? Descriptors.duplicate(stream) : Descriptors.open(path, flags, position);
      if (stream > 0) {
        files.watch().reopenedStandardStream(file, stream);
      } else if (FileNames.isData(path)) {
        files.reopened(file, path, flags);
      }
      return file;
    } catch (IOException e) {
      throw new Refused(
          path + " was open at the checkpoint and can't be opened again: " + e.getMessage());
    }
  }

  @Override
  public boolean copies(Field field) {
    return COPIED.contains(field.getName());
  }
}
