package io.dogear.ckpt.cut;

import org.jspecify.annotations.Nullable;

/** Finds out early that a rank is short of memory, and says which option gives it more. */
public final class OutOfMemory {
  private static final int MAX_CAUSES = 16;
  private static final int PIECE_BYTES = 64 << 10;

  /** Enough for what a checkpoint allocates whatever the program holds, such as its own classes. */
  private static final int HEADROOM_BYTES = 4 << 20;

  @SuppressWarnings("unused") // Storing here keeps the compiler from leaving the allocation out.
  private static volatile @Nullable Object probe;

  private OutOfMemory() {}

  /**
   * Throws {@link OutOfMemoryError} unless the heap has room for a checkpoint to work in. Here the
   * error does no harm. In a static initialiser it would make that class unusable for good, for
   * later checkpoints and for the program.
   */
  public static void requireHeadroom() {
    Runtime runtime = Runtime.getRuntime();
    long used = runtime.totalMemory() - runtime.freeMemory();
    // The collector can't use all that it counts as free.
    if (used + HEADROOM_BYTES > runtime.maxMemory() / 4 * 3) {
      probe = new byte[HEADROOM_BYTES / PIECE_BYTES][PIECE_BYTES];
      probe = null;
    }
  }

  /** The lack of memory that this failure is or was caused by, if any. */
  public static @Nullable OutOfMemoryError behind(Throwable failure) {
    Throwable cause = failure;
    for (int depth = 0; cause != null && depth < MAX_CAUSES; depth++, cause = cause.getCause()) {
      if (cause instanceof OutOfMemoryError shortage) {
        return shortage;
      }
    }
    return null;
  }

  /** Says which memory ran out, and what to do about it. */
  public static String advice(OutOfMemoryError shortage) {
    String message = String.valueOf(shortage.getMessage());
    if (message.contains("heap space") || message.contains("GC overhead")) {
      long mebibytes = Runtime.getRuntime().maxMemory() >> 20;
      return "Its heap of " + mebibytes + " MiB is full; give it more with -J-Xmx";
    } else if (message.contains("direct buffer memory")) {
      return "Its direct buffers are at their limit; raise that with -J-XX:MaxDirectMemorySize";
    } else if (message.contains("Metaspace")) {
      return "Its space for classes is full; give it more with -J-XX:MaxMetaspaceSize";
    } else if (message.contains("native thread")) {
      return "It could not start a thread; check 'ulimit -u' and the memory of its host";
    }
    return "The JVM said: " + message;
  }
}
