package io.dogear.messaging.engine;

/** What could still end a wait, given the ranks that are in {@code Finalize}. Best comes first. */
public enum CompletionOutlook {
  /** A rank that is still running, or a message that is on its way. */
  OPEN,

  /** Only a message that another thread of this rank sends to this rank. */
  OWN_THREADS,

  /** Nothing. */
  NONE;

  /** The outlook of a wait that needs both this and the other to end. */
  public CompletionOutlook and(CompletionOutlook other) {
    return compareTo(other) > 0 ? this : other;
  }

  /** The outlook of a wait that needs only one of the two to end. */
  public CompletionOutlook or(CompletionOutlook other) {
    return compareTo(other) < 0 ? this : other;
  }
}
