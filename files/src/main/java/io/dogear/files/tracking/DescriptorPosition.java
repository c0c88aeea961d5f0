package io.dogear.files.tracking;

import io.dogear.files.jdk.FileDescriptors;
import java.io.FileDescriptor;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The position of one of the program's descriptors. Asking the kernel costs a third as much as a
 * small write. So while nothing but writes can have moved the position, their lengths are added up.
 */
final class DescriptorPosition {
  private final AtomicLong sum = new AtomicLong();
  private volatile boolean counting;

  /** Begins to count, for a descriptor that can't be read from and that does not append. */
  void countFrom(long position) {
    sum.set(position);
    counting = true;
  }

  /** Notes that something other than a write may move the position. */
  void stopCounting() {
    counting = false;
  }

  /** Notes a write of this many bytes at the position. A negative number says that it threw. */
  void wrote(long bytes) {
    if (bytes < 0) {
      stopCounting();
    } else if (counting) {
      sum.addAndGet(bytes);
    }
  }

  long of(FileDescriptor file) throws IOException {
    return counting ? sum.get() : FileDescriptors.position(file);
  }
}
