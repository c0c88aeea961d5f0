package io.dogear.ckpt.clock;

import io.dogear.base.encoding.Decoder;
import io.dogear.base.encoding.Encoder;
import io.dogear.store.part.PartSink;
import io.dogear.store.part.PartSource;
import io.dogear.store.part.SmallParts;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A rank's clocks at its cut.
 *
 * @param jobNanos the {@link JobClock}
 * @param leadNanos how far the rank's own clock was ahead of the job's, which is usually 0
 * @param counters the values of {@link UsageCounters}, by name
 */
record SavedClocks(long jobNanos, long leadNanos, Map<String, Long> counters) {
  private static final String PART = "clocks";

  void write(PartSink parts) {
    Encoder out = new Encoder().putLong(jobNanos).putLong(leadNanos);
    out.putList(
        List.copyOf(counters.entrySet()),
        counter -> out.putString(counter.getKey()).putLong(counter.getValue()));
    SmallParts.write(parts, PART, out.toBytes());
  }

  /** Reads a rank's clocks. A checkpoint of the first release has none. */
  static @Nullable SavedClocks read(PartSource parts) {
    if (!parts.has(PART)) {
      return null;
    }
    Decoder in = new Decoder(SmallParts.read(parts, PART), "the clocks");
    SavedClocks saved = new SavedClocks(in.getLong(), in.getLong(), new TreeMap<>());
    for (int left = in.getCount(Integer.BYTES + Long.BYTES); left > 0; left--) {
      saved.counters.put(in.getString(), in.getLong());
    }
    in.end();
    return saved;
  }
}
