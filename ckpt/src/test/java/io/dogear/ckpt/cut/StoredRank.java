package io.dogear.ckpt.cut;

import io.dogear.ckpt.log.LogBytes;
import io.dogear.image.heap.HeapReader;
import io.dogear.image.heap.HeapWriter;
import io.dogear.messaging.engine.Traffic;
import io.dogear.store.part.MemoryParts;
import io.dogear.store.part.PartSink;
import io.dogear.store.part.SmallParts;
import java.util.List;

/** A simulated rank in the production formats. Its log skips only the queue that would hold it. */
final class StoredRank {
  private static final String LOG = "log";

  private StoredRank() {}

  static void save(Player player, PartSink parts) {
    HeapWriter.write(List.of(player), List.of(), StoredRank.class.getClassLoader(), parts);
  }

  static void saveLog(List<Traffic> log, PartSink parts) {
    SmallParts.write(parts, LOG, LogBytes.encode(log));
  }

  /** Fills a new player, and gives its log. */
  static List<Traffic> load(Player player, MemoryParts parts) {
    HeapReader.read(List.of(player), List.of(), StoredRank.class.getClassLoader(), parts);
    return LogBytes.decode(parts.contents().get(LOG));
  }
}
