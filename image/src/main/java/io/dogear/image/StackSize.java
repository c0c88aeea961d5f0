package io.dogear.image;

import com.sun.management.HotSpotDiagnosticMXBean;
import io.dogear.base.jdk.JdkInternals;
import java.lang.management.ManagementFactory;

/**
 * The stack that a thread needs to resume an image. Frames that were compiled and small come back
 * interpreted, each with the frames of a method handle below it.
 */
final class StackSize {
  private static final long BYTES_A_FRAME = 2048;
  private static final long FITS_ANY_THREAD_BYTES = 128 << 10;

  private StackSize() {}

  /** The frames' own needs and a whole ordinary stack above them, or 0 for any thread. */
  static long bytesFor(ImageHeader outline) {
    long bytes = outline.calls().size() * BYTES_A_FRAME + outline.slots() * Long.BYTES;
    if (bytes <= FITS_ANY_THREAD_BYTES) {
      return 0;
    }
    HotSpotDiagnosticMXBean vm = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
    return bytes + (Long.parseLong(vm.getVMOption("ThreadStackSize").getValue()) << 10);
  }

  /** An overflow on the way in would reach the program's handlers, as if its call had failed. */
  static void require(ImageHeader outline) {
    long needed = bytesFor(outline);
    if (needed > 0 && requestedBytes() < needed) {
      throw new IllegalStateException(
          "this image must be resumed on a thread with a stack of " + needed + " bytes");
    }
  }

  private static long requestedBytes() {
    Object holder = JdkInternals.get(Thread.currentThread(), "holder", Object.class);
    return JdkInternals.get(holder, "stackSize", Long.class);
  }
}
