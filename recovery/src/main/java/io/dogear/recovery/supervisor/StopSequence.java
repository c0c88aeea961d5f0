package io.dogear.recovery.supervisor;

import io.dogear.recovery.control.EventJournal;
import io.dogear.recovery.control.RequestProgress;
import io.dogear.recovery.launch.RankProcesses;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Stops a job for a signal or a time limit: tries for a last checkpoint until a deadline. */
final class StopSequence {
  private static final long RETRY_NANOS = 1_000_000_000;

  /** How long a job that gets a signal as it finishes has to do so. */
  private static final long FINISHING_NANOS = 10_000_000_000L;

  /** How often a signal's checkpoint is tried. What declined it may have passed. */
  private static final int MAX_TRIES = 3;

  private final CheckpointCoordinator coordinator;
  private final LongSupplier clock;
  private final BooleanSupplier finishing;
  private final EventJournal journal;
  private RestartPolicy.@Nullable Stop cause;
  private int tries;
  private long retryAt = CheckpointSchedule.NEVER;
  private long deadline = CheckpointSchedule.NEVER;

  /** {@code finishing} says whether a rank has come to the program's end. */
  StopSequence(
      CheckpointCoordinator coordinator,
      LongSupplier clock,
      BooleanSupplier finishing,
      EventJournal journal) {
    this.coordinator = coordinator;
    this.clock = clock;
    this.finishing = finishing;
    this.journal = journal;
  }

  /** Why the job is stopping, or null if it is not. */
  RestartPolicy.@Nullable Stop cause() {
    return cause;
  }

  void forSignal(int signal) {
    begin("signal " + signal, RankProcesses.SIGNALLED + signal);
  }

  void forTimeLimit(long limitNanos) {
    deadline = Math.min(deadline, limitNanos);
    begin("the time limit is near", RestartPolicy.OUT_OF_TIME);
  }

  private void begin(String reason, int code) {
    if (cause == null) {
      cause = new RestartPolicy.Stop(reason, code);
      journal.announce("stopping", reason + ": taking a checkpoint, then stopping");
      request();
    }
  }

  /** Tries again if that is due. Returns an outcome once the deadline has passed. */
  @Nullable AttemptOutcome advance(long now) {
    if (cause != null && now >= deadline) {
      return new AttemptOutcome.Unsaved(
          cause.code(), coordinator.decline().isEmpty() ? "time ran out" : coordinator.decline());
    }
    if (now >= retryAt) {
      retryAt = CheckpointSchedule.NEVER;
      request();
    }
    return null;
  }

  private void request() {
    coordinator.add(CheckpointRequest.fromOperator(null, true, this::answered));
  }

  private void answered(RequestProgress answer) {
    if (answer.result() != RequestProgress.Result.FAILED) {
      return;
    }
    boolean ending = finishing.getAsBoolean();
    if (deadline == CheckpointSchedule.NEVER && (ending || ++tries == MAX_TRIES)) {
      deadline = clock.getAsLong() + (ending ? FINISHING_NANOS : 0);
    } else if (!ending) {
      retryAt = clock.getAsLong() + RETRY_NANOS;
    }
  }
}
