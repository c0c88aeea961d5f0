package io.dogear.files.tracking;

import io.dogear.base.jdk.PosixDescriptors;
import io.dogear.files.jdk.FileDescriptors;
import io.dogear.files.jdk.QuickStatus;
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
  static final class OpenDescriptor {
    final @Nullable ProgramOutput output;
    final int standardStream;
    final FileStatus status;
    final DescriptorPosition position = new DescriptorPosition();

    /** The last object that was seen with this number. The JDK does not report closes. */
    WeakReference<@Nullable FileDescriptor> holder;

    OpenDescriptor(
        @Nullable ProgramOutput output,
        int standardStream,
        FileStatus status,
        @Nullable FileDescriptor holder) {
      this.holder = new WeakReference<>(holder);
      this.output = output;
      this.standardStream = standardStream;
      this.status = status;
    }
  }

  private static final Path DIRECTORY = Path.of("/proc/self/fd");

  private final FileLayer disk = LocalFiles.INSTANCE;
  private final Map<Integer, OpenDescriptor> descriptors = new ConcurrentHashMap<>();
  private volatile boolean neverCounts;

  /** Leads to an open file whatever happens to its name. */
  static Path via(int descriptor) {
    return DIRECTORY.resolve(Integer.toString(descriptor));
  }

  static Path via(FileDescriptor file) {
    return via(PosixDescriptors.numberOf(file));
  }

  /**
   * Notes what a descriptor stands for.
   *
   * @param holder the descriptor's object, if the JDK has made it already
   */
  OpenDescriptor register(
      int descriptor,
      @Nullable FileDescriptor holder,
      @Nullable ProgramOutput output,
      int standardStream)
      throws IOException {
    // If the file can't be looked at, the number must not go on standing for an earlier file.
    forget(descriptor);
    return register(descriptor, holder, output, standardStream, QuickStatus.of(descriptor));
  }

  /**
   * As the other method of this name, for a caller that has the status of the descriptor's file.
   */
  OpenDescriptor register(
      int descriptor,
      @Nullable FileDescriptor holder,
      @Nullable ProgramOutput output,
      int standardStream,
      FileStatus status) {
    OpenDescriptor open = new OpenDescriptor(output, standardStream, status, holder);
    descriptors.put(descriptor, open);
    return open;
  }

  /** Notes the object of a descriptor that has just been opened, which spares a write the check. */
  void wrapped(FileDescriptor file) {
    OpenDescriptor open = descriptors.get(PosixDescriptors.numberOf(file));
    if (open != null) {
      open.holder = new WeakReference<>(file);
    }
  }

  /** Moves one of the program's descriptors. */
  void seek(int descriptor, long position) throws IOException {
    OpenDescriptor open = descriptors.get(descriptor);
    if (open != null) {
      open.position.stopCounting();
    }
    FileDescriptors.seek(descriptor, position);
  }

  /** Counts the position of a new descriptor from here on, if only writes can move it. */
  void countWrites(OpenDescriptor open, boolean readable, long position) {
    if (!readable && open.output != null && !open.output.appends() && !neverCounts) {
      open.position.countFrom(position);
    }
  }

  /** Notes that native code may move any descriptor unseen, now or later. */
  void neverCount() {
    neverCounts = true;
    stopCounting();
  }

  /** Notes that any descriptor may move unseen. */
  void stopCounting() {
    descriptors.values().forEach(open -> open.position.stopCounting());
  }

  /** The standard stream that the program opened by its name to get this descriptor, or -1. */
  int standardStream(FileDescriptor file) throws IOException {
    OpenDescriptor open = find(file);
    return open == null ? -1 : open.standardStream;
  }

  /** Null if the descriptor is not one of the program's. */
  @Nullable OpenDescriptor find(FileDescriptor file) throws IOException {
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
    FileStatus now;
    try {
      now = QuickStatus.of(number);
    } catch (IOException e) {
      // The file layer tells a closed descriptor from a fault.
      now = disk.targetStatus(via(number));
    }
    return now != null && now.isSameFile(open.status);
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
