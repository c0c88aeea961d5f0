package io.dogear.store.part;

/** Takes the parts of one rank's share of a checkpoint. */
public interface PartSink {
  /** Starts a part with a new name. Several may be open at once, each used by one thread. */
  PartWriter create(String name);

  /** This rank's part of the memory that its host and its control groups have free just now. */
  default long freeMemoryBytes() {
    return Long.MAX_VALUE;
  }
}
