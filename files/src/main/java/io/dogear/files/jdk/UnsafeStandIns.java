package io.dogear.files.jdk;

import jdk.internal.misc.Unsafe;

/**
 * Stands in for the program's direct calls of the two classes named {@code Unsafe}. The JDK's
 * internal one is not patched, since all of the JDK allocates through it. The older one is patched,
 * but the patch must look at the stack, which takes many times as long as allocating.
 */
public final class UnsafeStandIns {
  /** The internal name of the class whose methods these replace. */
  public static final String OWNER = "jdk/internal/misc/Unsafe";

  /** The older class. Its stand-ins take an {@code Object}, since naming it is a warning. */
  public static final String OLDER_OWNER = "sun/misc/Unsafe";

  private UnsafeStandIns() {}

  public static long allocateMemory(Object unsafe, long bytes) {
    return FixedMemory.INSTANCE.allocate(bytes);
  }

  public static long reallocateMemory(Object unsafe, long address, long bytes) {
    return FixedMemory.INSTANCE.reallocate(address, bytes);
  }

  public static void freeMemory(Object unsafe, long address) {
    FixedMemory.INSTANCE.free(address);
  }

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
