package io.dogear.image.jdk.io;

import io.dogear.image.adapter.Adapter;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.RandomAccessFile;
import java.lang.reflect.Field;

/** Copies the JDK's file streams, which hold nothing native but their descriptor. */
final class StreamAdapter extends Adapter {

  StreamAdapter() {
    super("file-stream/1", FileInputStream.class, FileOutputStream.class, RandomAccessFile.class);
  }

  @Override
  public boolean copies(Field field) {
    return true;
  }
}
