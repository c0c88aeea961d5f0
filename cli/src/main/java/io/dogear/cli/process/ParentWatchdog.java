package io.dogear.cli.process;

import io.dogear.recovery.launch.RankProcesses;

/**
 * Halts a command that a test or a check has started, if the starting JVM dies with no chance to
 * end the command, as when a build is cancelled. The ranks then halt by themselves.
 */
public final class ParentWatchdog {
  private static final String OWNER = "dogear.owner";

  private ParentWatchdog() {}

  /** The JVM option that ties a command to this process. */
  public static String option() {
    return "-D" + OWNER + "=" + ProcessHandle.current().pid();
  }

  /** Has this JVM halt once its owner has gone, if it was given one. */
  public static void start() {
    Long owner = Long.getLong(OWNER);
    if (owner != null) {
      Runnable halt = () -> Runtime.getRuntime().halt(RankProcesses.KILLED);
      ProcessHandle.of(owner)
          .ifPresentOrElse(
              process -> {
                var _ = process.onExit().thenRun(halt);
              },
              halt);
    }
  }
}
