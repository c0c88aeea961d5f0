package io.dogear.recovery.supervisor;

import io.dogear.recovery.control.EventJournal;
import io.dogear.recovery.text.Units;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Knows how much work a failure would undo. While checkpoints fail, it warns again and again, and
 * ends a job that was started with {@code --require-checkpoint}.
 */
final class ProtectionMonitor {
  private static final long SECOND = 1_000_000_000;
  private static final long FIRST_WARNING_NANOS = 15 * SECOND;
  private static final long MAX_WARNING_GAP_NANOS = 1800 * SECOND;

  /** How long a first checkpoint, and a later one, may wait for its cuts without a warning. */
  private static final long FIRST_CUT_NANOS = 60 * SECOND;

  private static final long LATER_CUT_NANOS = 600 * SECOND;

  /** An obstacle may pass, so a job is given up only after several tries, or one long try. */
  private static final int REQUIRED_TRIES = 3;

  private static final long SHORTEST_TRIES_NANOS = 5 * SECOND;
  private static final long LONG_TRY_NANOS = 60 * SECOND;

  private final CheckpointCoordinator coordinator;
  private final CheckpointSchedule schedule;
  private final EventJournal journal;
  private final boolean required;
  private long savedAt;
  private boolean hasCheckpoint;
  private long warnAt = CheckpointSchedule.NEVER;
  private long warningGapNanos;

  ProtectionMonitor(
      CheckpointCoordinator coordinator,
      CheckpointSchedule schedule,
      EventJournal journal,
      boolean required) {
    this.coordinator = coordinator;
    this.schedule = schedule;
    this.journal = journal;
    this.required = required;
  }

  /** Notes that all ranks have begun to run, from a checkpoint or from zero. */
  void running(long now, boolean resumed) {
    savedAt = now;
    hasCheckpoint = resumed;
  }

  /** Notes that the newest checkpoint has committed. */
  void committed() {
    savedAt = coordinator.committedCutAt();
    hasCheckpoint = true;
    if (warningGapNanos > FIRST_WARNING_NANOS) {
      journal.announce("protected", "a checkpoint has committed, so the job is protected again");
    }
    warnAt = CheckpointSchedule.NEVER;
    warningGapNanos = 0;
  }

  Duration atRisk(long now) {
    return Duration.ofNanos(now - savedAt);
  }

  /** Warns if that is due. Returns an outcome if the job is to end for want of a checkpoint. */
  @Nullable AttemptOutcome advance(long now) {
    CheckpointCoordinator.Declines declines = coordinator.declinesInARow();
    // Without a timer, the user has chosen when to try again.
    boolean failing = declines != null && schedule.due() != CheckpointSchedule.NEVER;
    PendingCheckpoint pending = coordinator.pending();
    if (declines != null && required && isHopeless(declines)) {
      return new AttemptOutcome.Failed(
          RestartPolicy.FAILED,
          "the job can't be checkpointed, so --require-checkpoint ends it. The last checkpoint"
              + " was declined: "
              + coordinator.decline());
    } else if (failing) {
      warn(now, FIRST_WARNING_NANOS, "The last checkpoint was declined: " + coordinator.decline());
    } else if (pending != null
        && pending.awaitsCuts()
        && now - pending.begunAt > (hasCheckpoint ? LATER_CUT_NANOS : FIRST_CUT_NANOS)) {
      warn(now, 0, "Checkpoint " + pending.number + " is late: " + pending.progress(now).text());
    }
    return null;
  }

  /** A job that has been saved before is given as long again as it ran unsaved by plan. */
  private boolean isHopeless(CheckpointCoordinator.Declines declines) {
    long triedNanos = declines.lastEndedAt() - declines.firstBegunAt();
    long graceNanos = hasCheckpoint ? declines.firstBegunAt() - savedAt : 0;
    return triedNanos >= graceNanos
        && triedNanos
            >= (declines.count() >= REQUIRED_TRIES ? SHORTEST_TRIES_NANOS : LONG_TRY_NANOS);
  }

  private void warn(long now, long firstAfterNanos, String reason) {
    if (warnAt == CheckpointSchedule.NEVER) {
      warnAt = now + firstAfterNanos;
      warningGapNanos = FIRST_WARNING_NANOS;
    }
    if (now >= warnAt) {
      warningGapNanos = Math.min(2 * warningGapNanos, MAX_WARNING_GAP_NANOS);
      warnAt = now + warningGapNanos;
      journal.announce(
          "unprotected",
          "warning: the job is not protected. A failure now would lose %s of work%s. %s"
              .formatted(
                  Units.duration(atRisk(now)),
                  hasCheckpoint ? "" : ", because the job has no checkpoint",
                  reason),
          Map.of("atRiskSeconds", atRisk(now).toSeconds()));
    }
  }
}
