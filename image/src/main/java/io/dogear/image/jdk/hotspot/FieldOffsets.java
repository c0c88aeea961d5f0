package io.dogear.image.jdk.hotspot;

import static io.dogear.base.jdk.JdkInternals.UNSAFE;

import java.lang.reflect.Field;
import org.jspecify.annotations.Nullable;

/**
 * Finds the JDK's private fields by name, for raw access. Unlike a method handle, that costs
 * nothing to link.
 */
public final class FieldOffsets {
  private FieldOffsets() {}

  /** Where objects of this class keep a field that it declares or inherits. */
  public static long offset(Class<?> type, String name) {
    for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
      for (Field field : owner.getDeclaredFields()) {
        if (field.getName().equals(name)) {
          return UNSAFE.objectFieldOffset(field);
        }
      }
    }
    throw new NoSuchFieldError(type.getName() + "." + name);
  }

  /** The value of an object's reference field. */
  public static @Nullable Object reference(Object object, String name) {
    return UNSAFE.getReference(object, offset(object.getClass(), name));
  }
}
