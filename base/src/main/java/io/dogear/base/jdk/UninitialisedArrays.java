package io.dogear.base.jdk;

/**
 * Makes primitive arrays without writing to them, so that whoever fills them is the first to touch
 * their pages. HotSpot leaves the zeroing out of a large array only in code of its optimising
 * compiler.
 */
public final class UninitialisedArrays {
  /** Zeroing this many elements takes longer than compiling a small method. */
  private static final int LARGE_LENGTH = 1 << 21;

  /** Enough for both of HotSpot's compilers, for which {@code jvm.options} has the caller wait. */
  private static final int CALLS_UNTIL_COMPILED = 20_000;

  private static final Class<?>[] ELEMENTS = {
    double.class, float.class, long.class, int.class, short.class, char.class, byte.class
  };

  private static boolean compiled;

  private UninitialisedArrays() {}

  /** An array of a primitive type, whose elements need not be zero. */
  public static Object of(Class<?> element, int length) {
    if (length < LARGE_LENGTH || element == boolean.class) {
      return Memory.uninitialisedArray(element, length);
    } else if (!compiled) {
      compiled = true;
      for (int call = 0; call < CALLS_UNTIL_COMPILED; call++) {
        Object _ = allocate(ELEMENTS[call % ELEMENTS.length], call & 1);
      }
    }
    return allocate(element, length);
  }

  /** The compiler must see each type as a constant. */
  private static Object allocate(Class<?> element, int length) {
    if (element == double.class) {
      return Memory.uninitialisedArray(double.class, length);
    } else if (element == float.class) {
      return Memory.uninitialisedArray(float.class, length);
    } else if (element == long.class) {
      return Memory.uninitialisedArray(long.class, length);
    } else if (element == int.class) {
      return Memory.uninitialisedArray(int.class, length);
    } else if (element == short.class) {
      return Memory.uninitialisedArray(short.class, length);
    } else if (element == char.class) {
      return Memory.uninitialisedArray(char.class, length);
    }
    return Memory.uninitialisedArray(byte.class, length);
  }
}
