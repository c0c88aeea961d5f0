package io.dogear.messaging.comm;

/**
 * Which algorithms a communicator's collectives use. At a cut, some ranks are inside a collective
 * that others will plan only after the restart, perhaps with a later release. So the messages of a
 * version, and its order of reduction, never change. A communicator passes its version on to those
 * that are made from it.
 */
public enum AlgorithmVersion {
  /** Chooses by the number of ranks and the size of the data. Scans use recursive doubling. */
  FIRST,
  /** Also knows which ranks share a host. Scans add up short runs of ranks from left to right. */
  SECOND;

  /** The version of a new job. */
  public static final AlgorithmVersion LATEST = SECOND;

  /** The stored kind of a record that holds this version. */
  public String recordKind(String name) {
    return name + (this == FIRST ? "/1" : "/2");
  }
}
