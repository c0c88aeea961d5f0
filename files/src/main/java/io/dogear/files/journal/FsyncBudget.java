package io.dogear.files.journal;

/** Allows an fsync before each of 16 changes in a row, and before one more each second. */
final class FsyncBudget {
  private static final int IN_A_ROW = 16;
  private static final long NANOS_PER_FSYNC = 1_000_000_000;

  private long spentUntil;

  /** Takes one fsync from the budget, or returns false if there is none left at this time. */
  boolean take(long now) {
    long next = Math.max(spentUntil, now - IN_A_ROW * NANOS_PER_FSYNC) + NANOS_PER_FSYNC;
    if (next > now) {
      return false;
    }
    spentUntil = next;
    return true;
  }
}
