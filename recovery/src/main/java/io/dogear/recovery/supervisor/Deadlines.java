package io.dogear.recovery.supervisor;

import java.time.Duration;

/**
 * How long each phase of a checkpoint may take.
 *
 * <p>The cut waits for the program, for as long as the user says. The later phases depend on the
 * size of the state and on the disk. So they get a minimum, and twice the time after each miss: a
 * time-out that was chosen for the cut must not keep a large job from ever being saved.
 */
final class Deadlines {
  private static final Duration MIN_LATER = Duration.ofSeconds(10);
  private static final Duration MAX_DOUBLED = Duration.ofDays(1);

  private final Duration cut;
  private Duration later;

  Deadlines(Duration timeout) {
    this.cut = timeout;
    this.later = timeout.compareTo(MIN_LATER) < 0 ? MIN_LATER : timeout;
  }

  /** The time for all ranks to cut. */
  Duration cut() {
    return cut;
  }

  /** The time for each of the drain, the write and the commit. */
  Duration later() {
    return later;
  }

  /**
   * Leaves the later phases twice the time that a copy to the job directory has taken. With {@code
   * --local-dir}, a stop may be the first checkpoint to be written there, and has no time to miss.
   */
  void allowForCopy(Duration copy) {
    Duration needed = copy.multipliedBy(2);
    later = needed.compareTo(later) > 0 ? needed : later;
  }

  /** Notes that a later phase ran out of time, and returns the time that the phase had. */
  Duration missed() {
    Duration had = later;
    later = had.compareTo(MAX_DOUBLED) < 0 ? had.multipliedBy(2) : had;
    return had;
  }
}
