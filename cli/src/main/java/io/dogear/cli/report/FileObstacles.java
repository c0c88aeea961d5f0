package io.dogear.cli.report;

import io.dogear.base.failure.DamagedDataException;
import io.dogear.base.failure.RestartRefusedException;
import io.dogear.files.format.FileInventory;
import io.dogear.files.rollback.JournalQueries;
import io.dogear.recovery.control.JobFiles;
import io.dogear.recovery.control.JobStatus;
import io.dogear.store.Checkpoint;
import io.dogear.store.JobStore;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;

/** Says whether the state of a job's files would refuse a restart from one of its checkpoints. */
final class FileObstacles {
  private final JobFiles job;
  private final boolean atRest;
  private @Nullable JournalQueries files;

  /** The files of a job that is running keep changing, so only its journal is looked at. */
  FileObstacles(JobFiles job, boolean running) {
    this.job = job;
    this.atRest = !running;
  }

  /** For a job that may be running. A job on another host is given its lease to show that. */
  static FileObstacles of(JobStore store) {
    JobFiles job = new JobFiles(store.directory());
    JobStatus status = JobStatus.read(job);
    return new FileObstacles(job, status != null && status.isLive(job));
  }

  /** Why the restart would be refused, or null. */
  @Nullable String obstacle(Checkpoint checkpoint) {
    try {
      if (files == null) {
        files = JournalQueries.whereItRan(job.fileJournals());
      }
      return FileInventory.isIn(checkpoint.parts(0))
          ? files.obstacle(checkpoint.partsByRank(), atRest)
          : null;
    } catch (DamagedDataException | RestartRefusedException | UncheckedIOException e) {
      return e.getMessage();
    }
  }
}
