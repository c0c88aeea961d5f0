package io.dogear.store;

import io.dogear.store.part.PartSink;

/** One rank's share of a checkpoint that is being taken. It ends by being sealed or discarded. */
public interface RankDraft extends PartSink {
  /**
   * Makes the parts durable, which takes as long as the disk does. All must be closed.
   *
   * @throws java.io.UncheckedIOException if the disk fails, or the draft is discarded meanwhile
   */
  RankReceipt seal();

  /** Gives the draft up. Any thread may call this at any time; after a seal it does nothing. */
  void discard();
}
