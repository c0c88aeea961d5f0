package io.dogear.recovery.launch;

import io.dogear.recovery.control.RankReport;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** The processes of one attempt, as seen from outside. */
public interface RankProcesses extends AutoCloseable {
  /** Added to the number of the signal that killed a process, as shells do. */
  int SIGNALLED = 128;

  /** The exit code of a process that got SIGKILL. */
  int KILLED = SIGNALLED + 9;

  /** Begins a round of the calls below. */
  default void refresh() {}

  /** Is shown a rank's latest report. */
  default void heard(int rank, RankReport report) {}

  /** What has befallen a rank or its launcher, where an exit code would not tell. */
  default @Nullable String accident(int rank) {
    return null;
  }

  /** A rank's exit code, once it has ended. */
  OptionalInt exitCode(int rank);

  /** Whether a rank is not being run at all just now. One that is merely busy is not frozen. */
  boolean isFrozen(int rank);

  /** Sends a rank SIGKILL. */
  void kill(int rank);

  /** Kills what is left, and returns once no rank can touch a file any more. */
  @Override
  void close();
}
