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

  /** Is called before each poll of the ranks. */
  default void refresh() {}

  default void noteReport(int rank, RankReport report) {}

  /** What has gone wrong with a rank or its launcher that no exit code shows, or null. */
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
