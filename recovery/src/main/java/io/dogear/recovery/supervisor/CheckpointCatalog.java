package io.dogear.recovery.supervisor;

import com.grack.nanojson.JsonWriter;
import io.dogear.base.failure.DamagedDataException;
import io.dogear.base.failure.RestartRefusedException;
import io.dogear.files.rollback.FileRollback;
import io.dogear.recovery.control.EventJournal;
import io.dogear.recovery.control.JobFiles;
import io.dogear.recovery.control.JobStatus;
import io.dogear.store.Checkpoint;
import io.dogear.store.CheckpointEntry;
import io.dogear.store.Epoch;
import io.dogear.store.JobStore;
import io.dogear.store.RankReceipt;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The job's checkpoints, through the epoch that the supervisor holds. */
final class CheckpointCatalog {
  private static final String STARTED_BY = "started.by";

  private final JobStore store;
  private final JobSettings settings;
  private final FileRollback files;
  private final EventJournal journal;
  private volatile Epoch epoch;
  private volatile long lastCommitted;

  CheckpointCatalog(JobStore store, Epoch epoch, JobSettings settings, EventJournal journal) {
    this.store = store;
    this.epoch = epoch;
    this.settings = settings;
    this.files = FileRollback.here(job().fileJournals(), CheckpointCatalog::isRunningIn);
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
  void forceFiles() throws IOException {
    try {
      files.forceChanges(lastCommitted);
    } catch (DamagedDataException e) {
      journal.announce("warning", "the job's files were not fsynced: " + e.getMessage(), Map.of());
    }
  }

  /** Fences the ranks of the attempt before. */
  void nextEpoch() {
    epoch = epoch.next();
  }

  /** Begins a checkpoint with a number above this one. */
  long begin(long above) {
    long number = epoch.begin();
    while (number <= above) {
      epoch.abandon(number);
      number = epoch.begin();
    }
    return number;
  }

  Checkpoint commit(
      long number, @Nullable String name, List<RankReceipt> receipts, Map<String, Long> figures) {
    Map<String, String> properties = new HashMap<>(settings.subject().properties());
    if (settings.start().fresh() || settings.start().from() != null) {
      properties.put(STARTED_BY, startedBy(settings.subject().ranks()));
    }
    figures.forEach((key, figure) -> properties.put(key, figure.toString()));
    Checkpoint committed = epoch.commit(number, name, receipts, properties);
    lastCommitted = number;
    return committed;
  }

  /** Whether the checkpoint to resume was taken by this command, with the same way of starting. */
  boolean isThisCommandUnderWay() {
    Checkpoint newest = store.newestResumable();
    if (newest == null) {
      return false;
    }
    // Slurm may give a job that it requeues another number of tasks.
    int ranks = settings.start().requeued() ? newest.ranks() : settings.subject().ranks();
    return startedBy(ranks).equals(newest.properties().get(STARTED_BY));
  }

  private String startedBy(int ranks) {
    JobSettings.Start start = settings.start();
    return JsonWriter.string(
        Arrays.asList(
            settings.subject().commandOn(ranks),
            start.from(),
            start.fresh() ? start.batchJob() : null));
  }

  void abandon(long number) {
    epoch.abandon(number);
  }

  void prune() {
    try {
      List<Long> pruned = epoch.prune(settings.cadence().keep());
      if (!pruned.isEmpty()) {
        store.list().stream()
            .filter(this::needsFileJournal)
            .findFirst()
            .ifPresent(oldest -> files.prune(oldest.number()));
        journal.note("pruned", "pruned checkpoints " + pruned, Map.of("checkpoints", pruned));
      }
    } catch (UncheckedIOException | RestartRefusedException | DamagedDataException e) {
      journal.announce("warning", "old checkpoints stay for now: " + e.getMessage(), Map.of());
    }
  }

  /** One that an earlier run left must not make this run's journal grow for ever. */
  private boolean needsFileJournal(CheckpointEntry entry) {
    try {
      return files.queries().serves(entry.open().parts(0));
    } catch (DamagedDataException e) {
      // The user may put its files back, and the journal would be gone.
      return true;
    }
  }
}
