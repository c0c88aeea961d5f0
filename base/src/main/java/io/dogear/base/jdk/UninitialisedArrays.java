package io.dogear.base.jdk;

/**
 * Makes primitive arrays without writing to them, so that whoever fills them is the first to touch
 * their pages. HotSpot leaves the zeroing out only in code of its optimising compiler.
 */
public final class UninitialisedArrays {
  /** Zeroing this many elements takes longer than compiling a small method. */
  private static final int LARGE_LENGTH = 1 << 21;

  /** Enough for both of HotSpot's compilers, for which {@code jvm.options} has the caller wait. */
  private static final int CALLS_UNTIL_COMPILED = 20_000;

  private static boolean compiled;

  private UninitialisedArrays() {}

  /** An array of a primitive type, whose elements need not be zero. */
  public static Object of(Class<?> element, int length) {
    if (length >= LARGE_LENGTH && !compiled) {
      compiled = true;
      for (int call = 0; call < CALLS_UNTIL_COMPILED; call++) {
        Object _ = allocate(element, call & 1);
      }
    }
    return allocate(element, length);
  }

  private static Object allocate(Class<?> element, int length) {
    return Memory.uninitialisedArray(element, length);
  }
}
