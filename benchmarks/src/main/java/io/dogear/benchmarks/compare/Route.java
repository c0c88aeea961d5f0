package io.dogear.benchmarks.compare;

/** What carries the messages between the two ranks of a benchmark. */
public enum Route {
  /** Each side uses its own shared memory. */
  SHARED_MEMORY,
  /**
   * Both sides go through Open MPI's shared memory. It stands in for a fast network, and shows the
   * overhead that TCP hides.
   */
  NATIVE,
  /** Both sides go through Open MPI over loopback TCP. */
  TCP
}
