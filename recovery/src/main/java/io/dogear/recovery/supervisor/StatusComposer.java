package io.dogear.recovery.supervisor;

import io.dogear.recovery.control.JobProgress;
import io.dogear.recovery.control.JobStatus;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Says what {@code dogear status} shows, from the state of the supervisor and its parts. */
final class StatusComposer {
  /**
   * The supervisor's own state at one moment.
   *
   * @param now nanoseconds since the command began
   * @param ranks the ranks that are alive
   */
  record Moment(
      long now,
      long epoch,
      long restarts,
      boolean running,
      List<JobStatus.RankStatus> ranks,
      @Nullable Duration timeLimit,
      RestartPolicy.@Nullable End end) {}

  private final JobStatus.Owner owner;
  private final @Nullable JobStatus predecessor;
  private final CheckpointCoordinator coordinator;
  private final CheckpointSchedule schedule;
  private final ProtectionMonitor protection;
  private final StopSequence stopping;
  private String detail = "";
  private String restoreText = "";
  private @Nullable String refusal;

  StatusComposer(
      JobStatus.Owner owner,
      @Nullable JobStatus predecessor,
      CheckpointCoordinator coordinator,
      CheckpointSchedule schedule,
      ProtectionMonitor protection,
      StopSequence stopping) {
    this.owner = owner;
    this.predecessor = predecessor;
    this.coordinator = coordinator;
    this.schedule = schedule;
    this.protection = protection;
    this.stopping = stopping;
  }

  /** Notes why the last attempt, or the job, has ended. */
  void ended(String reason) {
    detail = reason;
  }

  /** Notes how far a restore has come. The text is empty if none is under way. */
  void restoring(String text) {
    restoreText = text;
  }

  /** Notes that the command was refused, and has left the job as the supervisor before left it. */
  void refused(String reason) {
    refusal = reason;
  }

  JobStatus compose(Moment moment) {
    boolean over = moment.end() != null;
    if (over && refusal != null && predecessor != null) {
      return predecessor.afterRefusal(moment.epoch(), refusal);
    }
    RestartPolicy.Stop stop = stopping.cause();
    String why = !over && stop != null ? stop.reason() : moment.running() ? "" : detail;
    if (!over && !restoreText.isEmpty()) {
      why = why.isEmpty() ? restoreText : restoreText + ". Before that, " + why;
    }
    return new JobStatus(
        owner,
        moment.epoch(),
        Instant.now(),
        state(moment),
        why,
        moment.ranks(),
        new JobStatus.Counts(moment.restarts(), coordinator.committed(), coordinator.declined()),
        coordinator.decline(),
        progress(moment),
        "");
  }

  private JobProgress progress(Moment moment) {
    long now = moment.now();
    PendingCheckpoint pending = coordinator.pending();
    Duration limit = moment.timeLimit();
    long next =
        Math.min(
            schedule.due(),
            limit == null ? CheckpointSchedule.NEVER : schedule.stopTime(limit.toNanos()));
    boolean planned = moment.running() && pending == null && next != CheckpointSchedule.NEVER;
    return new JobProgress(
        Duration.ofNanos(now),
        moment.running() ? protection.atRisk(now) : null,
        planned ? Duration.ofNanos(Math.max(0, next - now)) : null,
        limit == null || moment.end() != null ? null : limit.minusNanos(now),
        pending == null ? null : pending.progress(now));
  }

  private JobStatus.State state(Moment moment) {
    if (moment.end() != null) {
      return moment.end().state();
    } else if (stopping.cause() != null) {
      return JobStatus.State.STOPPING;
    } else if (moment.running()) {
      return coordinator.pending() == null
          ? JobStatus.State.RUNNING
          : JobStatus.State.CHECKPOINTING;
    }
    return detail.isEmpty() ? JobStatus.State.STARTING : JobStatus.State.RESTARTING;
  }
}
