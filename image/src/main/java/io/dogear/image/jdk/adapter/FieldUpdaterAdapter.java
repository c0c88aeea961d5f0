package io.dogear.image.jdk.adapter;

import static io.dogear.base.jdk.JdkInternals.UNSAFE;

import io.dogear.base.jdk.JdkInternals;
import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.image.adapter.Adapter;
import io.dogear.image.jdk.hotspot.FieldOffsets;
import io.dogear.image.jdk.type.FieldLayout;
import java.lang.reflect.Field;
import java.util.Objects;

/** Saves an atomic field updater by the name of its field, which may lie elsewhere in a new JVM. */
final class FieldUpdaterAdapter extends Adapter {

  FieldUpdaterAdapter() {
    super("field-updater/1");
  }

  @Override
  public boolean handles(Class<?> type) {
    String name = type.getName();
    return name.startsWith("java.util.concurrent.atomic.") && name.contains("FieldUpdater$");
  }

  @Override
  public void save(Object updater, RecordWriter out) {
    Class<?> target = (Class<?>) Objects.requireNonNull(FieldOffsets.reference(updater, "tclass"));
    long offset = UNSAFE.getLong(updater, FieldOffsets.offset(updater.getClass(), "offset"));
    FieldLayout layout = FieldLayout.of(target);
    int index = 0;
    while (layout.offset(index) != offset) {
      index++;
    }
    out.writeReference(target, "class");
    out.writeString(layout.field(index).getName());
  }

  @Override
  public Object create(Class<?> type, RecordReader in) {
    if (!handles(type)) {
      throw in.malformed(type.getName() + " is no field updater");
    }
    Object updater = JdkInternals.allocate(type);
    long offset = FieldOffsets.offset(in.read(Class.class), in.readString());
    UNSAFE.putLong(updater, FieldOffsets.offset(type, "offset"), offset);
    return updater;
  }

  @Override
  public boolean copies(Field field) {
    return !field.getType().isPrimitive();
  }
}
