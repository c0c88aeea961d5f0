package io.dogear.recovery.check;

/**
 * A part of the unbroken run in which no checkpoint could be taken.
 *
 * @param callShare the share of a rank's calls, or of its checkpoint points, that could not be
 *     saved
 * @param description the rank, its lines and the reason, as indented lines of a report
 */
record Stretch(Cause cause, long fromNanos, long toNanos, double callShare, String description) {
  /** Why there was no checkpoint. */
  enum Cause {
    /** A rank held something that can't be saved, or stood where it can't be saved. */
    OBSTACLE,
    /** A job with declared state passed no checkpoint point. */
    NO_POINT,
    /** The program went on after {@code MPI.Finalize}. */
    FINALIZED
  }

  long nanos() {
    return toNanos - fromNanos;
  }
}
