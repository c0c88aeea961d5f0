package io.dogear.image.jdk.threads;

import io.dogear.base.jdk.JdkInternals;
import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.image.adapter.Adapter;
import java.lang.reflect.Field;

/** Saves the thread groups that the program has made below its main one. */
final class ThreadGroupAdapter implements Adapter {
  @Override
  public String kind() {
    return "thread-group/1";
  }

  @Override
  public boolean handles(Class<?> type) {
    return ThreadGroup.class.isAssignableFrom(type);
  }

  @Override
  public boolean takes(Object group) {
    return ThreadAdapter.mainGroup().parentOf((ThreadGroup) group);
  }

  @Override
  public void save(Object group, RecordWriter out) {}

  @Override
  public Object create(Class<?> type, RecordReader in) {
    return JdkInternals.allocate(type);
  }

  @Override
  public boolean copies(Field field) {
    return !field.getName().matches("n?(groups|weaks)");
  }
}
