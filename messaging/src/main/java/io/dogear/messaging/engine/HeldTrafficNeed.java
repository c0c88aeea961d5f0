package io.dogear.messaging.engine;

/** How much a rank needs the traffic that it is holding back, from least to most. */
public enum HeldTrafficNeed {
  /** Nothing that it has started would take any of it. */
  NONE,

  /** A probe or a receive from any source would take some, but might do without. */
  POSSIBLE,

  /** An operation can't complete without it. */
  CERTAIN
}
