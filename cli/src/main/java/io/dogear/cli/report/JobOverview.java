package io.dogear.cli.report;

import io.dogear.base.failure.RestartRefusedException;
import io.dogear.recovery.control.JobFiles;
import io.dogear.recovery.control.JobProgress;
import io.dogear.recovery.control.JobStatus;
import io.dogear.store.Checkpoint;
import io.dogear.store.JobStore;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A job as {@code dogear status} sees it.
 *
 * @param state what the supervisor said, unless it has died since
 * @param resumePoint the checkpoint that the job would resume from, as {@code dogear list} has it
 * @param copied the newest checkpoint to resume from that is in the job directory
 * @param age of the resume point
 * @param stored how many checkpoints the job directory holds, of this run and of earlier runs
 */
record JobOverview(
    Path directory,
    JobStatus status,
    JobStatus.State state,
    @Nullable CheckpointFinding resumePoint,
    @Nullable Checkpoint copied,
    Duration age,
    int stored) {
  static JobOverview of(JobStore store) {
    JobFiles job = new JobFiles(store.directory());
    JobStatus status = JobStatus.read(job);
    if (status == null) {
      throw new RestartRefusedException(
          job.directory() + " has no readable status; 'dogear list' shows its checkpoints");
    }
    boolean live = status.isLive(job);
    if (!live && !status.state().isOver()) {
      // The supervisor may have ended in good order just after the first read.
      JobStatus last = JobStatus.read(job);
      status = last != null && last.state().isOver() ? last : status;
    }
    JobStatus.State state = live || status.state().isOver() ? status.state() : JobStatus.State.DEAD;
    CheckpointFinding point = CheckpointFinding.resumePoint(store, new FileObstacles(job, live));
    Checkpoint checkpoint = point == null ? null : point.checkpoint();
    // The supervisor's clock dated the checkpoint, and this host's may disagree with it.
    Instant now = live && !status.owner().process().isHere() ? status.time() : Instant.now();
    Duration age =
        checkpoint == null ? Duration.ZERO : Duration.between(checkpoint.committedAt(), now);
    return new JobOverview(
        job.directory(),
        status,
        state,
        point,
        checkpoint == null || checkpoint.isInJobDirectory()
            ? checkpoint
            : store.newestResumableInJobDirectory(),
        age.isNegative() ? Duration.ZERO : age,
        store.list().size());
  }

  @Nullable Checkpoint checkpoint() {
    return resumePoint == null ? null : resumePoint.checkpoint();
  }

  /** How much older than the resume point the job directory's newest checkpoint is. */
  Duration copyAge() {
    Checkpoint newest = checkpoint();
    return newest == null || copied == null
        ? age
        : age.plus(Duration.between(copied.committedAt(), newest.committedAt()));
  }

  List<JobStatus.RankStatus> ranks() {
    return state.isOver() ? List.of() : status.ranks();
  }

  String detail() {
    return state == JobStatus.State.DEAD
        ? "its supervisor is gone; run the command again to resume"
        : status.detail();
  }

  /** The job's times. Once the job is over, nothing is planned or under way. */
  @Nullable JobProgress progress() {
    JobProgress said = status.progress();
    return said == null || !state.isOver()
        ? said
        : new JobProgress(said.elapsed(), null, null, null, null);
  }

  /** Whether a restart would be possible, and the latest checkpoint was not declined. */
  boolean isProtected() {
    return resumePoint != null && resumePoint.isOk() && status.decline().isEmpty();
  }
}
