package io.dogear.recovery.supervisor;

import io.dogear.base.failure.DamagedDataException;
import io.dogear.base.failure.RestartRefusedException;
import io.dogear.recovery.control.EventJournal;
import io.dogear.recovery.text.Units;
import io.dogear.store.Checkpoint;
import io.dogear.store.CheckpointEntry;
import io.dogear.store.Epoch;
import io.dogear.store.RankReceipt;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Makes a checkpoint's changes to the store, each within a deadline, and prunes old checkpoints.
 */
final class CheckpointCommitter {
  /** The store did not take a change. The message is the reason to decline the checkpoint. */
  static final class Failure extends Exception {
    Failure(@Nullable String reason) {
      super(reason);
    }
  }

  private interface Change<T> {
    T make() throws TimeoutException;
  }

  final Deadlines deadlines;

  private final JobSettings settings;
  private final CheckpointCatalog catalog;
  private final CheckpointFit fit;
  private final EventJournal journal;
  private final StoreWorker worker = new StoreWorker();

  CheckpointCommitter(
      JobSettings settings, CheckpointCatalog catalog, CheckpointFit fit, EventJournal journal) {
    this.settings = settings;
    this.catalog = catalog;
    this.fit = fit;
    this.journal = journal;
    this.deadlines = new Deadlines(settings.limits().checkpointTimeout());
  }

  /** Begins a checkpoint with a number above this one, and returns that number. */
  long begin(long above) throws Failure {
    return orFail(
        "numbering the checkpoint",
        () -> worker.within(deadlines.later(), () -> numberAbove(above)));
  }

  private long numberAbove(long above) {
    Epoch epoch = catalog.epoch();
    long number = epoch.begin();
    while (number <= above) {
      epoch.abandon(number);
      number = epoch.begin();
    }
    return number;
  }

  /** The number of the newest checkpoint with this name, or 0 if there is none. */
  long numberNamed(String name) {
    try {
      return catalog.store().list().stream()
          .filter(entry -> name.equals(entry.name()))
          .mapToLong(CheckpointEntry::number)
          .max()
          .orElse(0);
    } catch (UncheckedIOException e) {
      // The checkpoint meets the same fault, and is declined with its reason.
      return 0;
    }
  }

  Checkpoint commit(PendingCheckpoint saved, Map<String, Long> figures) throws Failure {
    Map<String, String> properties = fit.properties();
    figures.forEach((key, figure) -> properties.put(key, figure.toString()));
    return orFail(
        "the commit phase",
        () -> commitInTime(saved.number, saved.name(), saved.receipts(), properties));
  }

  private Checkpoint commitInTime(
      long number,
      @Nullable String name,
      List<RankReceipt> receipts,
      Map<String, String> properties)
      throws TimeoutException {
    try {
      return worker.within(
          deadlines.later(), () -> catalog.commit(number, name, receipts, properties));
    } catch (TimeoutException e) {
      if (catalog.epoch().withdraw(number)) {
        throw e;
      }
      // It committed just as the time ran out.
      return catalog.store().find(Long.toString(number)).open();
    }
  }

  private <T> T orFail(String step, Change<T> change) throws Failure {
    try {
      return change.make();
    } catch (UncheckedIOException | RestartRefusedException | DamagedDataException e) {
      throw new Failure(e.getMessage());
    } catch (TimeoutException e) {
      String what =
          e instanceof StoreWorker.StillStuck
              ? "is still stuck in a write for an earlier checkpoint"
              : "did not finish %s within %s (--checkpoint-timeout)"
                  .formatted(step, Units.duration(deadlines.missed()));
      throw new Failure(
          "the supervisor " + what + "; check the disk of " + catalog.job().directory());
    }
  }

  void abandon(long number) {
    worker.eventually(deadlines.later(), () -> catalog.epoch().abandon(number));
  }

  void prune() {
    try {
      List<Long> pruned = catalog.epoch().prune(settings.cadence().keep());
      if (!pruned.isEmpty()) {
        catalog.store().list().stream()
            .filter(this::needsFileJournal)
            .findFirst()
            .ifPresent(oldest -> catalog.files().prune(oldest.number()));
        journal.note("pruned", "pruned checkpoints " + pruned, Map.of("checkpoints", pruned));
      }
    } catch (UncheckedIOException | RestartRefusedException | DamagedDataException e) {
      journal.announce("warning", "old checkpoints stay for now: " + e.getMessage());
    }
  }

  /** A checkpoint of an earlier run must not make this run's journal grow for ever. */
  private boolean needsFileJournal(CheckpointEntry entry) {
    try {
      return catalog.files().queries().serves(entry.open().parts(0));
    } catch (DamagedDataException e) {
      // The user may put its files back, and the journal would be gone.
      return true;
    }
  }
}
