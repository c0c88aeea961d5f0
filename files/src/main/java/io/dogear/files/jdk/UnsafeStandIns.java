package io.dogear.files.jdk;

import jdk.internal.misc.Unsafe;

/**
 * Stands in for the program's direct calls of the JDK's internal {@code Unsafe}. That class is not
 * patched, since all of the JDK allocates through it.
 */
public final class UnsafeStandIns {
  /** The internal name of the class whose methods these replace. */
  public static final String OWNER = "jdk/internal/misc/Unsafe";

  private UnsafeStandIns() {}

  public static long allocateMemory(Unsafe unsafe, long bytes) {
    return FixedMemory.INSTANCE.allocate(bytes);
  }

  public static long reallocateMemory(Unsafe unsafe, long address, long bytes) {
    return FixedMemory.INSTANCE.reallocate(address, bytes);
  }

  public static void freeMemory(Unsafe unsafe, long address) {
    FixedMemory.INSTANCE.free(address);
  }
}
