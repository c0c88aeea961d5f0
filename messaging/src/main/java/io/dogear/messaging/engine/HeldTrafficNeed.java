package io.dogear.messaging.engine;

/** How much a rank needs the traffic that it is holding back, from least to most. */
public enum HeldTrafficNeed {
  /** No pending operation would take any of the held traffic. */
  NONE,

  /** A probe or a receive from any source would take some, but another message might do. */
  POSSIBLE,

  /** An operation can't complete without the held traffic. */
  CERTAIN
}
