package io.dogear.ckpt.declared.array;

import io.dogear.base.encoding.Decoder;
import io.dogear.base.encoding.Encoder;
import java.util.Arrays;
import java.util.stream.Collectors;

/** Shapes and positions, as they are stored and shown. */
final class Coordinates {
  private Coordinates() {}

  static void write(Encoder out, long[] values) {
    out.putInt(values.length);
    Arrays.stream(values).forEach(out::putLong);
  }

  static long[] read(Decoder in) {
    long[] values = new long[in.getCount(Long.BYTES)];
    Arrays.setAll(values, _ -> in.getLong());
    return values;
  }

  static String shape(long[] lengths) {
    return Arrays.stream(lengths).mapToObj(Long::toString).collect(Collectors.joining("x"));
  }
}
