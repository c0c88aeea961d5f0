package io.dogear.messaging.collective;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.messaging.reduce.UserOperator;
import java.lang.reflect.Array;

/** Composes the functions x -> ax + b that ints stand for, which does not commute. */
record Composition(BufferLayout layout) implements UserOperator {
  static int compose(int f, int g) {
    int a = (f >>> 16) | 1;
    int b = (g >>> 16) | 1;
    return ((a * b) << 16) | ((f * b + g) & 0xFFFF);
  }

  @Override
  public Object newBuffer(Object like, int bytes) {
    return layout == BufferLayout.OBJECTS ? new Integer[bytes] : new int[bytes / 4];
  }

  @Override
  public void apply(Object in, Object inout, int originBytes, int count) {
    for (int i = 0; i < count * layout.intsPerItem * layout.stride; i += layout.stride) {
      Array.set(inout, i, compose((Integer) Array.get(in, i), (Integer) Array.get(inout, i)));
    }
  }

  @Override
  public String recordKind() {
    return "composition";
  }

  @Override
  public void saveRecord(RecordWriter out) {}

  @Override
  public void loadRecord(RecordReader in) {}
}
