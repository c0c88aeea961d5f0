package io.dogear.image.jdk.adapter;

import io.dogear.base.jdk.JdkInternals;
import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.image.adapter.Adapter;
import io.dogear.image.jdk.hotspot.FieldOffsets;
import io.dogear.image.jdk.type.JdkConstants;
import java.lang.reflect.Field;
import java.util.Objects;

/** Saves the {@code VarHandle} of a value at a fixed place in a memory layout, less its caches. */
final class LayoutHandleAdapter extends Adapter {
  private static final String HANDLE = "java.lang.invoke.SegmentVarHandle";

  LayoutHandleAdapter() {
    super("layout-handle/1", HANDLE);
  }

  @Override
  public void save(Object handle, RecordWriter out) {
    // The handle's form is a constant of the class that implements it.
    Object form = Objects.requireNonNull(FieldOffsets.reference(handle, "vform"));
    JdkConstants.of((Class<?>) Objects.requireNonNull(FieldOffsets.reference(form, "implClass")));
  }

  @Override
  public Object create(Class<?> type, RecordReader in) {
    return JdkInternals.allocate(JdkInternals.type(HANDLE));
  }

  @Override
  public boolean copies(Field field) {
    return !field.getType().isArray();
  }
}
