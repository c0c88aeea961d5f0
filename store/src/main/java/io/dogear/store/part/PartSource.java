package io.dogear.store.part;

/** Gives back the parts of one rank's share of a checkpoint. */
public interface PartSource {
  boolean has(String name);

  /**
   * Opens a part at its start.
   *
   * @throws io.dogear.base.failure.DamagedDataException if there is none
   */
  PartReader open(String name);
}
