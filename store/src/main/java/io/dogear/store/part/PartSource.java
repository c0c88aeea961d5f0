package io.dogear.store.part;

/** Gives back the parts of one rank's share of a checkpoint. */
public interface PartSource {
  /** Whether a part of this name was written. */
  boolean has(String name);

  /**
   * Opens a part at its start.
   *
   * @throws io.dogear.base.failure.DamagedDataException if there is none
   */
  PartReader open(String name);
}
