package io.dogear.image.jdk.adapter;

import io.dogear.base.failure.RestartRefusedException;
import io.dogear.base.record.RecordReader;

/** Classes in an adapter's record. */
final class Signatures {
  private Signatures() {}

  /** Reads a list of classes that {@link io.dogear.base.record.Records#writeAll} wrote. */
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
