package io.dogear.base.jdk;

import jdk.internal.misc.Unsafe;
import org.jspecify.annotations.Nullable;

/**
 * Unchecked access to memory, for code outside the {@code jdk} packages.
 *
 * <p>Throughout Dogear, a place in memory is a pair (base, address): an array and an offset in it,
 * or null and a native address. One compiled loop then serves every kind of buffer. Whoever makes
 * such a pair has checked its bounds. A method that takes no base takes a native address.
 *
 * <p>Numbers are in the machine's byte order, and aligned unless the method's name says otherwise.
 * Opaque, acquire and release mean what they do for a {@link java.lang.invoke.VarHandle}.
 */
public final class Memory {
  static {
    JdkAccess.ensure();
  }

  private static final Unsafe UNSAFE = Unsafe.getUnsafe();

  /** The address of element 0 in a {@code byte[]}. */
  public static final long BYTES = Unsafe.ARRAY_BYTE_BASE_OFFSET;

  private Memory() {}

  /** Allocates native memory, which is not zeroed, and returns its address. */
  public static long allocate(long bytes) {
    return UNSAFE.allocateMemory(bytes);
  }

  /** Frees what {@link #allocate} returned. */
  public static void free(long address) {
    UNSAFE.freeMemory(address);
  }

  /** Makes an array of a primitive type whose elements need not be zero. */
  public static Object uninitialisedArray(Class<?> element, int length) {
    return UNSAFE.allocateUninitializedArray(element, length);
  }

  /** The address of element 0 in arrays of a class. */
  public static long arrayStart(Class<?> arrayClass) {
    return UNSAFE.arrayBaseOffset(arrayClass);
  }

  /** The bytes from one element to the next in arrays of a class. */
  public static int elementBytes(Class<?> arrayClass) {
    return UNSAFE.arrayIndexScale(arrayClass);
  }

  /** Copies bytes. The garbage collector cannot start meanwhile, so copy a lot in pieces. */
  public static void copy(
      @Nullable Object from, long source, @Nullable Object to, long target, long bytes) {
    UNSAFE.copyMemory(from, source, to, target, bytes);
  }

  /** Makes the kernel back the page at a native address, without changing its contents. */
  public static void touch(long address) {
    UNSAFE.getAndAddInt(null, address, 0);
  }

  public static byte getByte(@Nullable Object base, long address) {
    return UNSAFE.getByte(base, address);
  }

  public static int getInt(long address) {
    return UNSAFE.getInt(address);
  }

  public static int getInt(@Nullable Object base, long address) {
    return UNSAFE.getInt(base, address);
  }

  public static void putInt(long address, int value) {
    UNSAFE.putInt(address, value);
  }

  public static long getLong(long address) {
    return UNSAFE.getLong(address);
  }

  public static long getLong(@Nullable Object base, long address) {
    return UNSAFE.getLong(base, address);
  }

  public static void putLong(long address, long value) {
    UNSAFE.putLong(address, value);
  }

  public static char getCharUnaligned(@Nullable Object base, long address) {
    return UNSAFE.getCharUnaligned(base, address);
  }

  public static short getShortUnaligned(@Nullable Object base, long address) {
    return UNSAFE.getShortUnaligned(base, address);
  }

  public static int getIntUnaligned(@Nullable Object base, long address) {
    return UNSAFE.getIntUnaligned(base, address);
  }

  public static long getLongUnaligned(@Nullable Object base, long address) {
    return UNSAFE.getLongUnaligned(base, address);
  }

  public static int getIntOpaque(long address) {
    return UNSAFE.getIntOpaque(null, address);
  }

  public static void putIntOpaque(long address, int value) {
    UNSAFE.putIntOpaque(null, address, value);
  }

  public static long getLongAcquire(long address) {
    return UNSAFE.getLongAcquire(null, address);
  }

  public static void putLongRelease(long address, long value) {
    UNSAFE.putLongRelease(null, address, value);
  }
}
