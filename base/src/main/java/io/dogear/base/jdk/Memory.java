package io.dogear.base.jdk;

import jdk.internal.misc.Unsafe;

/**
 * Unchecked access to memory.
 *
 * <p>Throughout Dogear, a place in memory is a pair (base, address): an array and an offset in it,
 * or null and a native address. One compiled loop then serves every kind of buffer. Whoever makes
 * such a pair has checked its bounds.
 */
public final class Memory {
  static {
    JdkAccess.ensure();
  }

  /** The JDK's own accessor. */
  public static final Unsafe UNSAFE = Unsafe.getUnsafe();

  /** The address of element 0 in a {@code byte[]}. */
  public static final long BYTES = Unsafe.ARRAY_BYTE_BASE_OFFSET;

  private Memory() {}
}
