package io.dogear.image.jdk.adapter;

import io.dogear.base.failure.RestartRefusedException;
import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import java.util.List;

/** Classes in an adapter's record. */
final class Signatures {
  private Signatures() {}

  static void write(List<Class<?>> types, RecordWriter out) {
    out.writeInt(types.size());
    for (Class<?> type : types) {
      out.writeReference(type, "type");
    }
  }

  static Class<?>[] read(RecordReader in) {
    Class<?>[] types = new Class<?>[in.readCount()];
    for (int i = 0; i < types.length; i++) {
      types[i] = in.read(Class.class);
    }
    return types;
  }

  static RestartRefusedException gone(Class<?> owner, String member) {
    return new RestartRefusedException(
        "the checkpoint needs "
            + owner.getName()
            + "."
            + member
            + ", which is gone; resume with the class path and the JDK that wrote it");
  }
}
