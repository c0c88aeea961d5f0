package io.dogear.recovery.check;

import java.util.List;

/**
 * What a {@link Check} found.
 *
 * @param report for a person to read
 * @param replay the steps that break the program, as {@link Check#at} takes them, or none
 */
public record Verdict(Kind kind, String report, List<String> replay) {
  /** The findings. */
  public enum Kind {
    /** The job was restored at least once, and all results agree. */
    SURVIVES,
    /** Unbroken runs agree with each other, and a restarted one does not. */
    BROKEN_BY_RESTART,
    /** Even when left alone it throws, aborts, hangs, mismatches types or has another exit code. */
    FAILS_UNBROKEN,
    /** Two unbroken runs differ, so a comparison shows nothing. */
    VARIES,
    /** No checkpoint amid its work was restored, or none of its results was compared. */
    UNTESTED
  }

  /** Fails with the report, unless the job survives. */
  public Verdict requireSurvival() {
    if (kind != Kind.SURVIVES) {
      String steps = String.join("\", \"", replay);
      throw new AssertionError(
          report + (replay.isEmpty() ? "" : "\nReplay it with at(\"" + steps + "\")."));
    }
    return this;
  }
}
