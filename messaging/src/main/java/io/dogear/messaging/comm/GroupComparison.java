package io.dogear.messaging.comm;

/** How alike two groups or communicators are, from most to least. */
public enum GroupComparison {
  /** The same communicator, or groups with the same members in the same order. */
  IDENTICAL,
  /** Communicators that differ only in their context. */
  CONGRUENT,
  /** The same members in another order. */
  SIMILAR,
  /** Other members. */
  UNEQUAL
}
