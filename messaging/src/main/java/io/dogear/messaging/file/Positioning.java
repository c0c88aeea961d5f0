package io.dogear.messaging.file;

/** What says where in the view an access begins. */
public enum Positioning {
  /** An offset that the program gives. */
  EXPLICIT,

  /** This rank's own pointer. */
  INDIVIDUAL,

  /** The pointer that the ranks share. A collective access uses it in the order of the ranks. */
  SHARED
}
