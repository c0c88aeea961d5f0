package io.dogear.image.stack;

import io.dogear.image.jdk.threads.ThreadFields;

/**
 * The stack that a thread needs to resume its frames. Frames that were compiled and small come back
 * interpreted, each with the frames of a method handle below it.
 */
public final class StackSize {
  private static final long BYTES_A_FRAME = 2048;
  private static final long FITS_ANY_THREAD_BYTES = 128 << 10;

  private StackSize() {}

  /** Room for the frames plus a default stack above them, or 0 if the default stack is enough. */
  public static long bytesFor(SavedStack stack) {
    long bytes = stack.calls().size() * BYTES_A_FRAME + stack.slots() * Long.BYTES;
    return bytes <= FITS_ANY_THREAD_BYTES ? 0 : bytes + ThreadFields.defaultStackBytes();
  }

  /**
   * Checks the calling thread's stack. An overflow while the frames are entered would reach the
   * program's handlers, as if its call had failed.
   */
  public static void require(long neededBytes) {
    if (neededBytes > 0 && ThreadFields.stackBytes(Thread.currentThread()) < neededBytes) {
      throw new IllegalStateException(
          "this image must be resumed on a thread with a stack of " + neededBytes + " bytes");
    }
  }
}
