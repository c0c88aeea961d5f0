package io.dogear.messaging.collective.algorithm;

/** Lets tests force the algorithms for small or for large data. All ranks must use the same one. */
public enum Tuning {
  /** By the size of the data and the number of ranks. */
  BY_SIZE,
  /** For tests: the algorithms with the fewest rounds. */
  FEWEST_ROUNDS,
  /** For tests: the algorithms that move the fewest bytes, on tiny segments. */
  FEWEST_BYTES;

  /** Whether to take the algorithm for large data, given what the size says. */
  boolean savesBytes(boolean bySize) {
    return this == BY_SIZE ? bySize : this == FEWEST_BYTES;
  }
}
