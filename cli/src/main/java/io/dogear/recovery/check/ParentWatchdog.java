package io.dogear.recovery.check;

/**
 * Ends a command that a {@link Job} started if the job's JVM dies with no chance to close it, as
 * when a build is cancelled. The ranks then halt by themselves.
 */
public final class ParentWatchdog {
  private static final String OWNER = "dogear.owner";

  private ParentWatchdog() {}

  /** The JVM option that ties a command to this process. */
  static String option() {
    return "-D" + OWNER + "=" + ProcessHandle.current().pid();
  }

  /** Has this JVM halt once its owner has gone, if it was given one. */
  public static void hold() {
    Long owner = Long.getLong(OWNER);
    if (owner != null) {
      Runnable halt = () -> Runtime.getRuntime().halt(Script.KILLED);
      ProcessHandle.of(owner)
          .ifPresentOrElse(
              process -> {
                var _ = process.onExit().thenRun(halt);
              },
              halt);
    }
  }
}
