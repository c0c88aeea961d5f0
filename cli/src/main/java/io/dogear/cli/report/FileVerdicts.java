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
public final class FileVerdicts {
  private final JobFiles job;
  private final boolean atRest;
  private @Nullable JournalQueries files;

  /** The files of a job that is running keep changing, so only its journal is looked at. */
  public FileVerdicts(JobFiles job, boolean running) {
    this.job = job;
    this.atRest = !running;
  }

  /** For a job that may be running. This does not wait for a sign of life from another host. */
  static FileVerdicts of(JobStore store) {
    JobFiles job = new JobFiles(store.directory());
    JobStatus status = JobStatus.read(job);
    boolean over = status == null || status.state().isOver();
    return new FileVerdicts(
        job,
        status != null
            && !over
            && (!status.owner().process().isHere() || status.owner().process().isAlive()));
  }

  /** Why the restart would be refused, or null. */
  public @Nullable String obstacle(Checkpoint checkpoint) {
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
