package io.dogear.ckpt.log;

import io.dogear.base.encoding.Encoder;
import io.dogear.messaging.engine.Traffic;
import java.util.ArrayList;
import java.util.List;

/** The records of a message log as one array, for tests in other packages. */
public final class LogBytes {
  private LogBytes() {}

  public static byte[] encode(List<Traffic> log) {
    TrafficCodec codec = new TrafficCodec();
    Encoder out = new Encoder();
    log.forEach(traffic -> codec.encode(traffic, out));
    return out.toBytes();
  }

  public static List<Traffic> decode(byte[] bytes) {
    List<Traffic> log = new ArrayList<>();
    new TrafficCodec().decode(bytes, log::add);
    return log;
  }
}
