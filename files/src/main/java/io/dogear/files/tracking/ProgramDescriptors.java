package io.dogear.files.tracking;

import io.dogear.base.jdk.PosixDescriptors;
import io.dogear.files.journal.ProgramOutput;
import io.dogear.store.disk.FileLayer;
import io.dogear.store.disk.FileStatus;
import io.dogear.store.disk.LocalFiles;
import java.io.FileDescriptor;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The descriptors that the program has opened to write. All others are Dogear's or the JVM's. */
final class ProgramDescriptors {
  /** What one of the program's descriptors stands for: an output, or else a standard stream. */
  private static final class OpenDescriptor {
    final @Nullable ProgramOutput output;
    final int standardStream;
    final @Nullable FileStatus status;

    /** The last object that was seen with this number. The JDK does not report closes. */
    WeakReference<@Nullable FileDescriptor> holder = new WeakReference<>(null);

    OpenDescriptor(
        @Nullable ProgramOutput output, int standardStream, @Nullable FileStatus status) {
      this.output = output;
      this.standardStream = standardStream;
      this.status = status;
    }
  }

  private final FileLayer disk = LocalFiles.INSTANCE;
  private final Map<Integer, OpenDescriptor> descriptors = new ConcurrentHashMap<>();

  /** Leads to an open file whatever happens to its name. */
  static Path via(int descriptor) {
    return Path.of("/proc/self/fd/" + descriptor);
  }

  static Path via(FileDescriptor file) {
    return via(PosixDescriptors.numberOf(file));
  }

  void register(int descriptor, @Nullable ProgramOutput output, int standardStream)
      throws IOException {
    descriptors.put(
        descriptor, new OpenDescriptor(output, standardStream, disk.targetStatus(via(descriptor))));
  }

  /** The standard stream that the program opened by its name to get this descriptor, or -1. */
  int standardStream(FileDescriptor file) throws IOException {
    OpenDescriptor open = find(file);
    return open == null ? -1 : open.standardStream;
  }

  private @Nullable OpenDescriptor find(FileDescriptor file) throws IOException {
    int number = PosixDescriptors.numberOf(file);
    OpenDescriptor open = descriptors.get(number);
    if (open != null && !open.holder.refersTo(file)) {
      if (!isStillOpen(number, open)) {
        descriptors.remove(number, open);
        return null;
      }
      open.holder = new WeakReference<>(file);
    }
    return open;
  }

  private boolean isStillOpen(int number, OpenDescriptor open) throws IOException {
    FileStatus now = disk.targetStatus(via(number));
    return now != null && open.status != null && now.isSameFile(open.status);
  }

  /** The output that a descriptor stands for; null if it is not one of the program's. */
  @Nullable ProgramOutput output(FileDescriptor file) throws IOException {
    OpenDescriptor open = find(file);
    return open == null ? null : open.output;
  }

  /** Notes that a number has been given to another file. */
  void forget(int descriptor) {
    descriptors.remove(descriptor);
  }

  /** The outputs that are still open, by descriptor. */
  Map<Integer, ProgramOutput> openOutputs() throws IOException {
    Map<Integer, ProgramOutput> outputs = new HashMap<>();
    for (Map.Entry<Integer, OpenDescriptor> each : descriptors.entrySet()) {
      ProgramOutput output = each.getValue().output;
      if (output != null && isStillOpen(each.getKey(), each.getValue())) {
        outputs.put(each.getKey(), output);
      }
    }
    return outputs;
  }
}
