package io.dogear.store;

import io.dogear.base.encoding.Encoder;
import io.dogear.base.encoding.Framing;
import io.dogear.base.fuzz.ReaderFuzzing;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** The checksum is put right after each mutation, so that the fields behind it are reached. */
class ManifestFuzzTest extends ReaderFuzzing {
  @Override
  protected List<byte[]> seeds() {
    List<RankReceipt> receipts =
        List.of(new RankReceipt(0, 900, 1000, 100, 7), new RankReceipt(1, 0, 8, 8, -7));
    byte[] bytes = new Manifest(3, 1, "name", 0, receipts, Map.of("program", "Heat")).toBytes();
    return List.of(Arrays.copyOf(bytes, bytes.length - Integer.BYTES));
  }

  @Override
  protected void read(byte[] input) {
    byte[] checksum = new Encoder().putInt(Framing.checksum(ByteBuffer.wrap(input))).toBytes();
    ByteBuffer file = ByteBuffer.allocate(input.length + checksum.length).put(input).put(checksum);
    Manifest.fromBytes(file.array(), "the manifest");
  }
}
