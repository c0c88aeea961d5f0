package io.dogear.messaging.call;

/** What a rank's answers to {@code splitType} and {@code createDims} depend on. */
@FunctionalInterface
public interface Placement {
  /** A number, 0 or more, that is equal for the ranks that are to count as one host's. */
  int host();

  /**
   * Whether the job began on Dogear's first release, which put each rank on a host of its own and
   * chose the most nearly square grids. Such a job keeps those answers, since its state rests on
   * them. It also keeps the first version of the collective algorithms.
   */
  default boolean beganOnFirstRelease() {
    return false;
  }
}
