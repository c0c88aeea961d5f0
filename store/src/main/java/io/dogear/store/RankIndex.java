package io.dogear.store;

import io.dogear.base.encoding.Decoder;
import io.dogear.base.encoding.Encoder;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * The table of contents that ends a rank's file.
 *
 * @param files the length of each file that holds blocks, by the checkpoint that wrote it; for the
 *     rank's new file, the length up to this index
 */
record RankIndex(Map<Long, Long> files, Map<String, PartMap> parts) {
  /** The name of the file that a rank wrote for a checkpoint, in every checkpoint that uses it. */
  static String fileName(int rank, long number) {
    return "rank-" + rank + "." + number;
  }

  byte[] toBytes() {
    Encoder out = new Encoder().putInt(files.size());
    for (Map.Entry<Long, Long> file : files.entrySet()) {
      out.putLong(file.getKey()).putLong(file.getValue());
    }
    out.putInt(parts.size());
    for (Map.Entry<String, PartMap> part : parts.entrySet()) {
      part.getValue().encode(out.putString(part.getKey()));
    }
    return out.toBytes();
  }

  static RankIndex fromBytes(byte[] bytes, String what) {
    Decoder in = new Decoder(bytes, what);
    Map<Long, Long> files = new LinkedHashMap<>();
    for (int left = in.getCount(2 * Long.BYTES); left > 0; left--) {
      in.require(files.put(in.getSize(), in.getSize()) == null, "a file is listed twice");
    }
    Map<String, PartMap> parts = new LinkedHashMap<>();
    for (int left = in.getCount(2 * Integer.BYTES); left > 0; left--) {
      in.require(
          parts.put(in.getString(), PartMap.decode(in, files)) == null, "a part is listed twice");
    }
    in.end();
    return new RankIndex(files, parts);
  }
}
