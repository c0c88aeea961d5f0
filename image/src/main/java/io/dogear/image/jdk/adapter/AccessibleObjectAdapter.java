package io.dogear.image.jdk.adapter;

import static io.dogear.base.jdk.JdkInternals.UNSAFE;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.image.adapter.Adapter;
import io.dogear.image.jdk.type.ClassOrigin;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Field;

/** Copies a library's own subclass of {@code AccessibleObject}, whose flag reflection hides. */
final class AccessibleObjectAdapter extends Adapter {
  AccessibleObjectAdapter() {
    super("accessible-object/1");
  }

  @Override
  public boolean handles(Class<?> type) {
    return AccessibleObject.class.isAssignableFrom(type) && !ClassOrigin.isJdk(type);
  }

  @Override
  public boolean copies(Field field) {
    return true;
  }

  @Override
  public void saveContents(Object object, RecordWriter out) {
    out.writeBoolean(UNSAFE.getBoolean(object, MemberAdapter.ACCESSIBLE));
  }

  @Override
  public void loadContents(Object object, RecordReader in) {
    UNSAFE.putBoolean(object, MemberAdapter.ACCESSIBLE, in.readBoolean());
  }
}
