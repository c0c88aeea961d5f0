package io.dogear.image.jdk.io;

import io.dogear.base.jdk.JdkInternals;
import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.image.adapter.Adapter;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.RandomAccessFile;
import java.lang.reflect.Field;

/** Copies the JDK's file streams, which hold nothing native but their descriptor. */
final class StreamAdapter implements Adapter {

  @Override
  public String kind() {
    return "file-stream/1";
  }

  @Override
  public boolean handles(Class<?> type) {
    return FileInputStream.class.isAssignableFrom(type)
        || FileOutputStream.class.isAssignableFrom(type)
        || RandomAccessFile.class.isAssignableFrom(type);
  }

  @Override
  public void save(Object object, RecordWriter out) {}

  @Override
  public Object create(Class<?> type, RecordReader in) {
    return JdkInternals.allocate(type);
  }

  @Override
  public boolean copies(Field field) {
    return true;
  }
}
