package io.dogear.image.jdk.adapter;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.image.adapter.Adapter;

/** Keeps the boxes that came from the JDK's caches identical to what boxing gives. */
final class BoxAdapter extends Adapter {

  BoxAdapter() {
    super("cached-box/1", Integer.class, Long.class, Short.class, Byte.class, Character.class);
  }

  @Override
  @SuppressWarnings("ReferenceEquality")
  public boolean takes(Object object) {
    return box(object.getClass(), value(object)) == object;
  }

  @Override
  public void save(Object object, RecordWriter out) {
    out.writeLong(value(object));
  }

  @Override
  public Object create(Class<?> type, RecordReader in) {
    return box(type, in.readLong());
  }

  private static long value(Object box) {
    return box instanceof Character c ? c : ((Number) box).longValue();
  }

  private static Object box(Class<?> type, long value) {
    if (type == Integer.class) {
      return (int) value;
    } else if (type == Short.class) {
      return (short) value;
    } else if (type == Byte.class) {
      return (byte) value;
    } else if (type == Character.class) {
      return (char) value;
    }
    return value;
  }
}
