package io.dogear.datatype.objects;

import java.io.ObjectInputStream;
import java.io.ObjectStreamClass;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The fields that a class's {@code readObject} asks for by name. The sender sent them all. */
final class ReadFields extends ObjectInputStream.GetField {
  private final Class<?> type;
  private final Map<String, @Nullable Object> values;

  ReadFields(Class<?> type, Map<String, @Nullable Object> values) {
    this.type = type;
    this.values = values;
  }

  private @Nullable Object value(String name) {
    if (!values.containsKey(name)) {
      throw new IllegalArgumentException(type.getName() + " has no serial field " + name);
    }
    return values.get(name);
  }

  @Override
  public ObjectStreamClass getObjectStreamClass() {
    return ObjectStreamClass.lookup(type);
  }

  @Override
  public boolean defaulted(String name) {
    return false;
  }

  @Override
  public boolean get(String name, boolean fallback) {
    return (Boolean) Objects.requireNonNull(value(name));
  }

  @Override
  public byte get(String name, byte fallback) {
    return (Byte) Objects.requireNonNull(value(name));
  }

  @Override
  public char get(String name, char fallback) {
    return (Character) Objects.requireNonNull(value(name));
  }

  @Override
  public short get(String name, short fallback) {
    return (Short) Objects.requireNonNull(value(name));
  }

  @Override
  public int get(String name, int fallback) {
    return (Integer) Objects.requireNonNull(value(name));
  }

  @Override
  public long get(String name, long fallback) {
    return (Long) Objects.requireNonNull(value(name));
  }

  @Override
  public float get(String name, float fallback) {
    return (Float) Objects.requireNonNull(value(name));
  }

  @Override
  public double get(String name, double fallback) {
    return (Double) Objects.requireNonNull(value(name));
  }

  @Override
  public @Nullable Object get(String name, @Nullable Object fallback) {
    return value(name);
  }
}
