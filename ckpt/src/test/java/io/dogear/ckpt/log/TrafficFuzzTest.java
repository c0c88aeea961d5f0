package io.dogear.ckpt.log;

import io.dogear.base.encoding.Encoder;
import io.dogear.base.fuzz.ReaderFuzzing;
import java.util.List;

/** The records in the log. Chronicle's own framing is only read after it passed our checksums. */
class TrafficFuzzTest extends ReaderFuzzing {
  @Override
  protected List<byte[]> seeds() {
    TrafficCodec codec = new TrafficCodec();
    Encoder batch = new Encoder();
    Traffics.draw(1, 15, 12).forEach(traffic -> codec.encode(traffic, batch));
    return List.of(batch.toBytes());
  }

  @Override
  protected void read(byte[] input) {
    new TrafficCodec().decode(input, _ -> {});
  }
}
