package io.dogear.recovery.check;

import java.util.List;

/**
 * What a {@link Check} found.
 *
 * @param kind the conclusion
 * @param report the evidence, for a person to read
 * @param replay the steps that break the program, as {@link Check#at} takes them, or none
 */
public record Verdict(Kind kind, String report, List<String> replay) {
  /** The conclusions that a check can come to. */
  public enum Kind {
    /**
     * Enough of the run is protected, the job was restored at least once, and all results agree.
     */
    SURVIVES,
    /** Unbroken runs agree with each other, and a restarted one does not. */
    BROKEN_BY_RESTART,
    /**
     * Even unbroken, the program throws, aborts, hangs, mismatches types or has another exit code.
     */
    FAILS_UNBROKEN,
    /** Two unbroken runs differ, so a comparison shows nothing. */
    VARIES,
    /** No checkpoint amid the program's work was restored, or none of its results was compared. */
    UNTESTED,
    /** A real part of the run can't be saved, so a crash there would lose that part's work. */
    UNPROTECTED
  }

  /**
   * Returns this verdict if the job survives.
   *
   * @throws AssertionError with the report, if it does not
   */
  public Verdict requireSurvival() {
    if (kind != Kind.SURVIVES) {
      String steps = String.join("\", \"", replay);
      throw new AssertionError(
          report + (replay.isEmpty() ? "" : "\nReplay it with at(\"" + steps + "\")."));
    }
    return this;
  }
}
