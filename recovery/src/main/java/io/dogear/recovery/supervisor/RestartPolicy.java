package io.dogear.recovery.supervisor;

import io.dogear.recovery.control.JobStatus;
import io.dogear.recovery.text.Units;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The one place that decides whether a job goes on after an attempt, and with what exit code. */
final class RestartPolicy {
  static final int FAILED = 1;

  /** EX_TEMPFAIL: run the same command again. */
  static final int STOPPED = 75;

  /** As timeout(1) has it. */
  static final int OUT_OF_TIME = 124;

  private static final Duration FIRST_BACK_OFF = Duration.ofMillis(100);
  private static final Duration MAX_BACK_OFF = Duration.ofSeconds(30);

  sealed interface Decision {}

  record End(JobStatus.State state, int code, String reason) implements Decision {}

  record Restart(Duration delay, String reason) implements Decision {}

  /** Gives up the checkpoint, and restarts from the one before it. */
  record FallBack(String reason) implements Decision {}

  /** Why the job is to stop, and its exit code unless a checkpoint commits first. */
  record Stop(String reason, int code) {}

  /**
   * The checkpoint before the one that an attempt resumes.
   *
   * @param from its name, as {@code --from} takes it
   * @param first whether no later checkpoint has been given up
   */
  record EarlierCheckpoint(String from, boolean first) {}

  private final int maxRestarts;
  private int restartsInARow;
  private boolean crashedOnce;
  private @Nullable EarlierCheckpoint earlier;

  RestartPolicy(int maxRestarts) {
    this.maxRestarts = maxRestarts;
  }

  /** A new checkpoint shows that the job gets somewhere, and refills the budget. */
  void progressed() {
    restartsInARow = 0;
    crashedOnce = false;
    earlier = null;
  }

  /** Notes that an attempt begins, and which checkpoint it could fall back to. */
  void launched(@Nullable EarlierCheckpoint fallBack) {
    earlier = fallBack;
  }

  Decision after(AttemptOutcome outcome, @Nullable Stop stop) {
    return switch (outcome) {
      case AttemptOutcome.Finished() -> new End(JobStatus.State.FINISHED, 0, "the job finished");
      case AttemptOutcome.Saved(long checkpoint) ->
          new End(
              JobStatus.State.STOPPED,
              STOPPED,
              "stopped at checkpoint " + checkpoint + "; run the command again to resume");
      case AttemptOutcome.Unsaved(int code, String reason) -> unsaved(code, reason);
      case AttemptOutcome.Failed(int code, String reason) ->
          // Only the low byte reaches a shell, and 0 there would mean success.
          new End(JobStatus.State.FAILED, (code & 0xff) == 0 ? FAILED : code & 0xff, reason);
      case AttemptOutcome.Unrestorable(String reason) -> new FallBack(reason);
      case AttemptOutcome.Crashed(String reason) ->
          stop == null ? afterCrash(reason) : unsaved(stop.code(), reason);
      case AttemptOutcome.Lost(int code, String reason) ->
          stop == null ? restart(code, reason) : unsaved(stop.code(), reason);
    };
  }

  private static End unsaved(int code, String reason) {
    return new End(JobStatus.State.STOPPED, code, "stopped without a new checkpoint: " + reason);
  }

  /**
   * Going back undoes work for good, and a fault of the host or the JVM would crash every
   * checkpoint alike. So it takes two crashes, and only the newest is given up on suspicion.
   */
  private Decision afterCrash(String reason) {
    crashedOnce = !crashedOnce;
    if (crashedOnce) {
      return new Restart(Duration.ZERO, reason);
    }
    return earlier != null && earlier.first()
        ? new FallBack(reason)
        : new End(
            JobStatus.State.FAILED,
            FAILED,
            reason + "; that was the second try, and the checkpoint is kept" + advice());
  }

  private String advice() {
    return earlier == null
        ? ""
        : ". If the checkpoint is at fault, --from " + earlier.from() + " tries the one before";
  }

  private Decision restart(int code, String reason) {
    if (restartsInARow >= maxRestarts) {
      String spent = Units.count(restartsInARow, "restart") + " in a row (--max-restarts)";
      return new End(
          JobStatus.State.FAILED, code, reason + "; giving up after " + spent + advice());
    }
    int before = restartsInARow++;
    Duration delay =
        before == 0 ? Duration.ZERO : FIRST_BACK_OFF.multipliedBy(1L << Math.min(before - 1, 16));
    return new Restart(delay.compareTo(MAX_BACK_OFF) < 0 ? delay : MAX_BACK_OFF, reason);
  }
}
