package io.dogear.store;

import static java.util.Objects.requireNonNull;

import io.dogear.base.encoding.Decoder;
import io.dogear.base.encoding.Encoder;
import io.dogear.base.encoding.Framing;
import io.dogear.base.failure.RestartRefusedException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The root of a checkpoint's checksums: it covers each rank's index, which covers each block.
 *
 * @param lineage the number of the full checkpoint that this one descends from; checkpoints of
 *     different lineages share no file
 * @param name empty if it has none
 * @param receipts in rank order
 */
record Manifest(
    long number,
    long lineage,
    String name,
    long committedMillis,
    List<RankReceipt> receipts,
    Map<String, String> properties) {
  static final String FILE = "manifest";
  static final int FORMAT = 1;
  static final int MAX_BYTES = 16 << 20;

  /** "DOGEARCK" in ASCII. */
  private static final long MAGIC = 0x4b43524145474f44L;

  byte[] toBytes() {
    Encoder out = new Encoder().putLong(MAGIC).putInt(FORMAT);
    out.putLong(number).putLong(lineage).putString(name).putLong(committedMillis);
    out.putInt(receipts.size());
    for (RankReceipt receipt : receipts) {
      receipt.encode(out);
    }
    out.putInt(properties.size());
    for (Map.Entry<String, String> property : properties.entrySet()) {
      out.putString(property.getKey()).putString(property.getValue());
    }
    return Framing.WHOLE_FILE.wrap(out.toBytes());
  }

  static Manifest fromBytes(byte[] bytes, String what) {
    Decoder head = new Decoder(bytes, what);
    head.require(head.getLong() == MAGIC, "it is not a Dogear manifest");
    // Every format keeps the checksum last, so that damage is never taken for a newer format.
    Decoder in =
        new Decoder(requireNonNull(Framing.WHOLE_FILE.unwrap(ByteBuffer.wrap(bytes), what)), what);
    long _ = in.getLong();
    int format = in.getInt();
    in.require(format > 0, "it has no format version");
    if (format > FORMAT) {
      throw new RestartRefusedException(
          "%s has format %d, and this release of Dogear reads up to format %d. Use a newer release."
              .formatted(what, format, FORMAT));
    }
    Manifest manifest =
        new Manifest(
            in.getSize(), in.getSize(), in.getString(), in.getLong(), receipts(in), properties(in));
    in.end();
    return manifest;
  }

  private static List<RankReceipt> receipts(Decoder in) {
    int ranks = in.getCount(RankReceipt.ENCODED_BYTES);
    in.require(ranks > 0, "it has no ranks");
    List<RankReceipt> receipts = new ArrayList<>(ranks);
    for (int rank = 0; rank < ranks; rank++) {
      receipts.add(RankReceipt.decode(in));
      in.require(receipts.getLast().rank() == rank, "its ranks are out of order");
    }
    return receipts;
  }

  private static Map<String, String> properties(Decoder in) {
    Map<String, String> properties = new LinkedHashMap<>();
    for (int left = in.getCount(2 * Integer.BYTES); left > 0; left--) {
      properties.put(in.getString(), in.getString());
    }
    return Collections.unmodifiableMap(properties);
  }
}
