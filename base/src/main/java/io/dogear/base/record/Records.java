package io.dogear.base.record;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/** Compound values that many records hold. */
public final class Records {

  private Records() {}

  /** Writes references to these objects, in order. */
  public static void writeAll(RecordWriter out, Collection<?> values, String role) {
    out.writeInt(values.size());
    for (Object value : values) {
      out.writeReference(value, role);
    }
  }

  public static <T> List<T> readAll(RecordReader in, Class<T> type) {
    List<T> values = new ArrayList<>();
    for (int left = in.readCount(); left > 0; left--) {
      values.add(in.read(type));
    }
    return values;
  }
}
