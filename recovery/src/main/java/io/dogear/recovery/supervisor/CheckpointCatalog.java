package io.dogear.recovery.supervisor;

import io.dogear.base.failure.DamagedDataException;
import io.dogear.files.rollback.FileRollback;
import io.dogear.recovery.control.EventJournal;
import io.dogear.recovery.control.JobFiles;
import io.dogear.recovery.control.JobStatus;
import io.dogear.store.Checkpoint;
import io.dogear.store.Epoch;
import io.dogear.store.JobStore;
import io.dogear.store.RankReceipt;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The job's checkpoints and its file journal, with the epoch that lets this supervisor change them.
 */
final class CheckpointCatalog {
  private final JobStore store;
  private final FileRollback files;
  private final EventJournal journal;
  private volatile Epoch epoch;
  private volatile long lastCommitted;

  CheckpointCatalog(JobStore store, Epoch epoch, EventJournal journal) {
    this.store = store;
    this.epoch = epoch;
    this.files =
        FileRollback.here(job().fileJournals(), CheckpointCatalog::isRunningIn, this::requireJob);
    this.journal = journal;
  }

  private static boolean isRunningIn(Path directory) {
    JobFiles other = new JobFiles(directory);
    JobStatus status = JobStatus.read(other);
    return status != null && status.isLive(other);
  }

  JobStore store() {
    return store;
  }

  JobFiles job() {
    return new JobFiles(store.directory());
  }

  Epoch epoch() {
    return epoch;
  }

  /** Throws if the job has gone to another supervisor, whose files this one must not change. */
  void requireJob() {
    epoch.requireCurrent();
  }

  FileRollback files() {
    return files;
  }

  /** Notes that no process of the attempt is alive. */
  void attemptEnded() {
    try {
      // A supervisor that has been superseded must leave the history to its successor.
      if (store.epoch() == epoch.number()) {
        files.attemptEnded();
      }
    } catch (UncheckedIOException | DamagedDataException e) {
      // A rollback can do without the time.
    }
  }

  /** Makes durable what the program has done to files since the newest checkpoint. */
  void fsyncFiles() throws IOException {
    try {
      files.fsyncChanges(lastCommitted);
    } catch (DamagedDataException e) {
      journal.announce("warning", "the job's files were not fsynced: " + e.getMessage());
    }
  }

  /** Begins a new epoch, in which no rank of an earlier attempt can save anything. */
  void nextEpoch() {
    epoch = epoch.next();
  }

  Checkpoint commit(
      long number,
      @Nullable String name,
      List<RankReceipt> receipts,
      Map<String, String> properties) {
    Checkpoint committed = epoch.commit(number, name, receipts, properties);
    lastCommitted = number;
    return committed;
  }
}
