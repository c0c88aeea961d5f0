package io.dogear.image.jdk.hotspot;

import static io.dogear.base.jdk.JdkInternals.UNSAFE;

import io.dogear.base.jdk.Memory;
import java.lang.reflect.Field;
import org.jspecify.annotations.Nullable;

/**
 * Unchecked access to a field by its offset, even to a private or final one. The holder of a static
 * field is its {@code Class}. A width is the size of a primitive in bytes.
 */
public final class RawFields {
  private RawFields() {}

  /** Where a class keeps one of its static fields. Unlike reflection, this loads no class. */
  public static long staticOffset(Class<?> owner, String name) {
    return UNSAFE.objectFieldOffset(owner, name);
  }

  /** The value of a static reference field, after initialising its class. */
  public static @Nullable Object staticReference(Field field) {
    UNSAFE.ensureClassInitialized(field.getDeclaringClass());
    return UNSAFE.getReference(UNSAFE.staticFieldBase(field), UNSAFE.staticFieldOffset(field));
  }

  public static @Nullable Object reference(Object holder, long offset) {
    return UNSAFE.getReference(holder, offset);
  }

  public static void setReference(Object holder, long offset, @Nullable Object value) {
    UNSAFE.putReference(holder, offset, value);
  }

  /** The bits of a primitive field, sign-extended. */
  public static long bits(Object holder, long offset, int width) {
    return switch (width) {
      case 8 -> UNSAFE.getLong(holder, offset);
      case 4 -> UNSAFE.getInt(holder, offset);
      case 2 -> UNSAFE.getShort(holder, offset);
      default -> UNSAFE.getByte(holder, offset);
    };
  }

  /** Sets a primitive field to the low bits of a number. */
  public static void setBits(Object holder, long offset, int width, long bits) {
    switch (width) {
      case 8 -> UNSAFE.putLong(holder, offset, bits);
      case 4 -> UNSAFE.putInt(holder, offset, (int) bits);
      case 2 -> UNSAFE.putShort(holder, offset, (short) bits);
      default -> UNSAFE.putByte(holder, offset, (byte) bits);
    }
  }

  /** Copies a primitive field, little-endian, to an index that has eight bytes of room. */
  public static void copyOut(Object holder, long offset, int width, byte[] target, int index) {
    UNSAFE.putLongUnaligned(target, Memory.BYTES + index, bits(holder, offset, width), false);
  }

  /** Sets a primitive field from the little-endian bytes at an index. */
  public static void copyIn(Object holder, long offset, int width, byte[] source, int index) {
    long at = Memory.BYTES + index;
    switch (width) {
      case 8 -> UNSAFE.putLong(holder, offset, UNSAFE.getLongUnaligned(source, at, false));
      case 4 -> UNSAFE.putInt(holder, offset, UNSAFE.getIntUnaligned(source, at, false));
      case 2 -> UNSAFE.putShort(holder, offset, UNSAFE.getShortUnaligned(source, at, false));
      default -> UNSAFE.putByte(holder, offset, source[index]);
    }
  }
}
