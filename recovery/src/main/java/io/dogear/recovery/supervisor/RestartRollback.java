package io.dogear.recovery.supervisor;

import com.grack.nanojson.JsonObject;
import io.dogear.base.failure.DamagedDataException;
import io.dogear.base.failure.RestartRefusedException;
import io.dogear.files.output.JobOutput;
import io.dogear.files.output.OutputRollback;
import io.dogear.recovery.control.EventJournal;
import io.dogear.recovery.control.JobFiles;
import io.dogear.store.Checkpoint;
import io.dogear.store.SupersededException;
import io.dogear.store.disk.IoRetry;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/**
 * Takes the program's files and output back to where an attempt starts. If a rank then refuses the
 * restart, the rollback is reverted. It stands once a checkpoint commits or the program ends.
 */
final class RestartRollback {
  private final JobSettings settings;
  private final CheckpointCatalog catalog;
  private final JobOutput output;
  private final EventJournal journal;
  private final UnfinishedMark mark;

  /** The steps that revert the last rollback, with the next to run on top. */
  private final Deque<IoRetry.RepeatableChange> reversal = new ArrayDeque<>();

  private boolean toldOfRollback;

  RestartRollback(
      JobSettings settings, CheckpointCatalog catalog, JobOutput output, EventJournal journal) {
    this.settings = settings;
    this.catalog = catalog;
    this.output = output;
    this.journal = journal;
    this.mark = new UnfinishedMark(catalog.job());
  }

  /** Begins a new run from zero, which leaves the program's files as they are. */
  void beginAnew() throws IOException {
    OutputRollback printed = output.planNewRun();
    mark.remove();
    catalog.epoch().startOver();
    catalog.files().startAfresh();
    tell(printed.apply());
    mark.write(settings);
  }

  /** Begins a new run at the checkpoint that the files have just been taken back to. */
  void beginAt(Checkpoint named) throws IOException {
    JsonObject earlierMark = catalog.job().unfinished().read();
    mark.write(settings);
    Runnable earlierRun = catalog.epoch().startFrom(named);
    reversal.push(
        () -> {
          earlierRun.run();
          mark.remove();
          if (earlierMark != null) {
            catalog.job().unfinished().create(earlierMark);
          }
        });
  }

  void toStart() throws IOException {
    OutputRollback printed = output.planToStart();
    apply(catalog.files().toStart(), printed);
  }

  void toCheckpoint(Checkpoint checkpoint) throws IOException {
    OutputRollback printed = output.planTo(checkpoint);
    Path holder = checkpoint.jobDirectory();
    Path journalHint = holder == null ? null : new JobFiles(holder).fileJournals();
    apply(catalog.files().toCheckpoint(checkpoint.partsByRank(), journalHint), printed);
  }

  /** Gives up the means to revert the last rollback, because another is about to be planned. */
  void forget() {
    reversal.clear();
  }

  /** Follows the rollback of the program's files with that of its output. */
  private void apply(List<String> fileLines, OutputRollback printed) throws IOException {
    reversal.clear();
    reversal.push(catalog.files()::revert);
    tell(fileLines);
    catalog.requireJob();
    List<String> outputLines = printed.apply();
    reversal.push(printed::revert);
    tell(outputLines);
    toldOfRollback = !fileLines.isEmpty() || !outputLines.isEmpty();
  }

  /** Notes that the attempt has got somewhere, so that its rollback stands. */
  void confirm() {
    reversal.clear();
    try {
      catalog.files().confirm();
    } catch (UncheckedIOException | DamagedDataException | SupersededException e) {
      // What the journal no longer needs is deleted at the next restart instead.
    }
  }

  /**
   * Reverts the last rollback, because the restart has been refused after all. No process of the
   * attempt may be alive.
   *
   * @return false if there was none to revert
   */
  boolean revert() {
    if (reversal.isEmpty()) {
      return false;
    }
    try {
      while (!reversal.isEmpty()) {
        catalog.requireJob();
        reversal.pop().run();
      }
      if (toldOfRollback) {
        journal.announce(
            "reverted",
            "the restart can't go on, so the job's files are again as they were before it");
      }
    } catch (SupersededException e) {
      // The files are the successor's by now.
      reversal.clear();
    } catch (IOException
        | UncheckedIOException
        | RestartRefusedException
        | DamagedDataException e) {
      reversal.clear();
      journal.announce(
          "warning", "the job's files stay as they were at the checkpoint: " + e.getMessage());
    }
    return true;
  }

  private void tell(List<String> lines) {
    for (String line : lines) {
      journal.announce("rolled-back", line);
    }
  }
}
