package io.dogear.ckpt.log;

import io.dogear.messaging.engine.Traffic;
import io.dogear.store.part.PartSink;

/**
 * What one rank drains for one checkpoint, in order. One thread at a time appends to the log, and
 * then the log is sealed or discarded.
 */
public interface TrafficLog {
  /** Copies an entry. After a failure the log lacks entries, and must be discarded. */
  void append(Traffic traffic);

  /** Writes the log as a part, unless it is empty. */
  void seal(PartSink parts);

  /** Gives the log up. Any thread may call this at any time. */
  void discard();
}
