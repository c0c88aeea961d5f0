package io.dogear.recovery.supervisor;

import io.dogear.base.failure.DamagedDataException;
import io.dogear.base.failure.RestartRefusedException;
import io.dogear.ckpt.cut.DeclineReason;
import io.dogear.recovery.control.EventJournal;
import io.dogear.recovery.text.Units;
import io.dogear.store.Checkpoint;
import io.dogear.store.CheckpointEntry;
import io.dogear.store.Epoch;
import io.dogear.store.RankReceipt;
import io.dogear.store.local.LocalLayout;
import java.io.UncheckedIOException;
import java.nio.file.Path;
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
  private final LocalStorage local;
  private final EventJournal journal;
  private final StoreWorker worker = new StoreWorker();

  CheckpointCommitter(
      JobSettings settings,
      CheckpointCatalog catalog,
      CheckpointFit fit,
      LocalStorage local,
      EventJournal journal) {
    this.settings = settings;
    this.catalog = catalog;
    this.fit = fit;
    this.local = local;
    this.journal = journal;
    this.deadlines = new Deadlines(settings.limits().checkpointTimeout());
  }

  /**
   * Begins a checkpoint with a number above this one, and returns that number.
   *
   * @param direct whether the ranks write straight to the job directory, even if they have disks
   */
  long begin(long above, boolean direct) throws Failure {
    LocalLevel level = local.level();
    LocalLayout disks = level == null || direct ? null : level.disksForDraft();
    long number =
        orFail(
            "numbering the checkpoint",
            () -> worker.within(deadlines.later(), () -> numberAbove(above, disks)));
    if (level != null && disks != null) {
      level.begun(number);
    }
    return number;
  }

  /** Whether a checkpoint that all ranks have saved is as safe as it must be for its commit. */
  boolean isSecured(PendingCheckpoint saved) throws Failure {
    LocalLevel level = local.level();
    try {
      return level == null || level.secure(saved);
    } catch (UncheckedIOException e) {
      throw new Failure(e.getMessage());
    }
  }

  private long numberAbove(long above, @Nullable LocalLayout disks) {
    Epoch epoch = catalog.epoch();
    long number = epoch.begin(disks);
    while (number <= above) {
      epoch.abandon(number);
      number = epoch.begin(disks);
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

  /** Names the disks to which a checkpoint's ranks write. */
  String disksOf(long number) {
    LocalLevel level = local.level();
    Path root = level == null ? null : level.rootOf(number);
    return root == null ? "the job directory's disk" : "the hosts' own disks, in " + root;
  }

  void declined(long number, DeclineReason reason) {
    LocalLevel level = local.level();
    if (level != null) {
      level.declined(number, reason);
    }
    abandon(number);
  }

  void abandon(long number) {
    worker.eventually(deadlines.later(), () -> catalog.epoch().abandon(number));
    LocalLevel level = local.level();
    if (level != null) {
      level.ended(number, null);
    }
  }

  /** Deletes what a new checkpoint has made needless, on both levels. */
  void committed(Checkpoint checkpoint) {
    LocalLevel level = local.level();
    if (level != null) {
      level.ended(checkpoint.number(), checkpoint);
    }
    prune();
  }

  /**
   * Only checkpoints in the job directory count towards {@code --keep}. So the journal of files is
   * whole until there is such a checkpoint, and from then on reaches back to the oldest.
   */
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
