package io.dogear.image.heap;

import io.dogear.base.encoding.Decoder;
import io.dogear.base.encoding.Encoder;
import io.dogear.store.part.PartSink;
import io.dogear.store.part.PartSource;
import io.dogear.store.part.SmallParts;
import java.util.List;

/**
 * How much of a saved heap one variable reaches. An object that several variables reach counts for
 * the variable with the shortest path to it. Only reports read these sizes, and no restart does.
 *
 * @param name a local variable, a static field, or a field that is reached from one of those
 * @param type the class of the variable's value
 */
public record VariableSize(String name, String type, long bytes, long objects) {
  /** The largest variables of a heap, largest first. A heap of the first release lists none. */
  public static List<VariableSize> readAll(PartSource parts) {
    if (!parts.has(HeapFormat.SIZES)) {
      return List.of();
    }
    Decoder in = new Decoder(SmallParts.read(parts, HeapFormat.SIZES), "the list of variables");
    List<VariableSize> sizes =
        in.getList(
            () -> new VariableSize(in.getString(), in.getString(), in.getSize(), in.getSize()));
    in.end();
    return sizes;
  }

  static void writeAll(List<VariableSize> sizes, PartSink parts) {
    Encoder out = new Encoder().putInt(sizes.size());
    for (VariableSize size : sizes) {
      out.putString(size.name).putString(size.type).putLong(size.bytes).putLong(size.objects);
    }
    SmallParts.write(parts, HeapFormat.SIZES, out.toBytes());
  }
}
