package io.dogear.image;

import io.dogear.image.jdk.threads.ThreadFields;

/**
 * The stack that a thread needs to resume an image. Frames that were compiled and small come back
 * interpreted, each with the frames of a method handle below it.
 */
final class StackSize {
  private static final long BYTES_A_FRAME = 2048;
  private static final long FITS_ANY_THREAD_BYTES = 128 << 10;

  private StackSize() {}

  /** Room for the frames plus a default stack above them, or 0 if the default stack is enough. */
  static long bytesFor(ImageHeader header) {
    long bytes = header.calls().size() * BYTES_A_FRAME + header.slots() * Long.BYTES;
    return bytes <= FITS_ANY_THREAD_BYTES ? 0 : bytes + ThreadFields.defaultStackBytes();
  }

  /**
   * An overflow while the frames are entered would reach the program's handlers, as if its call had
   * failed.
   */
  static void require(ImageHeader header) {
    long needed = bytesFor(header);
    if (needed > 0 && ThreadFields.stackBytes(Thread.currentThread()) < needed) {
      throw new IllegalStateException(
          "this image must be resumed on a thread with a stack of " + needed + " bytes");
    }
  }
}
