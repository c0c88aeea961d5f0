package io.dogear.datatype.objects;

import java.io.IOException;
import java.io.ObjectOutput;
import java.io.ObjectOutputStream;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The fields that a class's {@code writeObject} gives by name. */
final class WrittenFields extends ObjectOutputStream.PutField {
  final Map<String, @Nullable Object> values = new HashMap<>();

  @Override
  public void put(String name, boolean value) {
    values.put(name, value);
  }

  @Override
  public void put(String name, byte value) {
    values.put(name, value);
  }

  @Override
  public void put(String name, char value) {
    values.put(name, value);
  }

  @Override
  public void put(String name, short value) {
    values.put(name, value);
  }

  @Override
  public void put(String name, int value) {
    values.put(name, value);
  }

  @Override
  public void put(String name, long value) {
    values.put(name, value);
  }

  @Override
  public void put(String name, float value) {
    values.put(name, value);
  }

  @Override
  public void put(String name, double value) {
    values.put(name, value);
  }

  @Override
  public void put(String name, @Nullable Object value) {
    values.put(name, value);
  }

  @Override
  @SuppressWarnings("removal") // Still abstract.
  public void write(ObjectOutput out) throws IOException {
    ((ObjectOutputStream) out).writeFields();
  }
}
