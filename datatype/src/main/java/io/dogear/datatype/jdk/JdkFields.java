package io.dogear.datatype.jdk;

import static io.dogear.base.jdk.JdkInternals.UNSAFE;

import io.dogear.base.jdk.JdkInternals;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The private fields of one class of the JDK, its inherited ones too, by name. */
final class JdkFields {
  final Class<?> type;
  private final Map<String, Long> offsets = new HashMap<>();

  JdkFields(String className) {
    type = JdkInternals.type(className);
    UNSAFE.ensureClassInitialized(type);
    for (Class<?> level = type; level != null; level = level.getSuperclass()) {
      for (Field field : level.getDeclaredFields()) {
        boolean isStatic = Modifier.isStatic(field.getModifiers());
        offsets.putIfAbsent(
            field.getName(),
            isStatic ? UNSAFE.staticFieldOffset(field) : UNSAFE.objectFieldOffset(field));
      }
    }
  }

  /** An instance on which no constructor has run. */
  Object allocate() {
    return JdkInternals.allocate(type);
  }

  private long offset(String name) {
    return Objects.requireNonNull(offsets.get(name), name);
  }

  /** A static field of the class itself. */
  Object constant(String name) {
    return UNSAFE.getReference(type, offset(name));
  }

  @Nullable Object get(Object object, String name) {
    return UNSAFE.getReference(object, offset(name));
  }

  void set(Object object, String name, @Nullable Object value) {
    UNSAFE.putReference(object, offset(name), value);
  }

  /** The 32 bits of an {@code int} or a {@code float}. */
  int getInt(Object object, String name) {
    return UNSAFE.getInt(object, offset(name));
  }

  boolean getBoolean(Object object, String name) {
    return UNSAFE.getBoolean(object, offset(name));
  }

  void setBoolean(Object object, String name, boolean value) {
    UNSAFE.putBoolean(object, offset(name), value);
  }

  void setLong(Object object, String name, long value) {
    UNSAFE.putLong(object, offset(name), value);
  }

  void setInt(Object object, String name, int value) {
    UNSAFE.putInt(object, offset(name), value);
  }
}
