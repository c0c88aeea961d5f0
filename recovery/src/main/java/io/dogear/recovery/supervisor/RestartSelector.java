package io.dogear.recovery.supervisor;

import io.dogear.base.failure.DamagedDataException;
import io.dogear.base.failure.RestartRefusedException;
import io.dogear.recovery.control.EventJournal;
import io.dogear.recovery.launch.Launcher;
import io.dogear.store.Checkpoint;
import io.dogear.store.CheckpointEntry;
import io.dogear.store.CheckpointLocator;
import io.dogear.store.LocalOnlyException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Chooses where each attempt starts, and has {@link RestartRollback} take the job's files there.
 *
 * <p>A job starts from zero only if its job directory has never held a whole checkpoint, and says
 * so if it ran before. {@code --from} and {@code --fresh} say where a job begins, so a command that
 * is repeated to carry the job on does not obey them again.
 */
final class RestartSelector {
  private final JobSettings settings;
  private final CheckpointCatalog catalog;
  private final CheckpointFit fit;
  private final Launcher launcher;
  private final RestartRollback rollback;
  private final LocalStorage local;
  private final EventJournal journal;
  private final UnfinishedMark mark;

  /** The directories of bad checkpoints. They are marked on disk too, but the disk may be full. */
  private final Set<Path> rejected = new HashSet<>();

  /** The checkpoint that the user named, which is the last resort. */
  private @Nullable Checkpoint origin;

  RestartSelector(
      JobSettings settings,
      CheckpointCatalog catalog,
      CheckpointFit fit,
      Launcher launcher,
      RestartRollback rollback,
      LocalStorage local,
      EventJournal journal) {
    this.settings = settings;
    this.catalog = catalog;
    this.fit = fit;
    this.launcher = launcher;
    this.rollback = rollback;
    this.local = local;
    this.journal = journal;
    this.mark = new UnfinishedMark(catalog.job());
  }

  /** The checkpoint for a supervisor's first attempt, or null for the program's start. */
  @Nullable Checkpoint first() throws IOException {
    JobSettings.Start start = settings.start();
    String from = start.from();
    if (!start.fresh() && from == null) {
      boolean resumes =
          !catalog.store().resumable().isEmpty() || mark.isContinuedBy(settings.spec());
      return resumes ? next() : startOver();
    }
    if ((!start.fresh() || start.requeued()) && isThisCommandUnderWay()) {
      journal.announce(
          "continuing",
          start.fresh()
              ? "this batch job was requeued, so it goes on in spite of --fresh"
              : "the job has already come further than "
                  + from
                  + ", so it resumes from its own newest checkpoint; add --fresh to go back");
      return next();
    }
    return from == null ? startOver() : startFrom(from);
  }

  private boolean isThisCommandUnderWay() {
    Checkpoint newest = catalog.store().newestResumable();
    return newest != null && fit.isFromThisCommand(newest);
  }

  private @Nullable Checkpoint startOver() throws IOException {
    rollback.beginAnew();
    return null;
  }

  private Checkpoint startFrom(String reference) throws IOException {
    Checkpoint named = local.collect(CheckpointLocator.locate(catalog.store(), reference));
    // There is nothing to fall back to, so find any damage before the job's files are touched.
    named.verify();
    local.collectResumePoint();
    rollBackTo(named);
    rollback.beginAt(named);
    origin = named;
    return named;
  }

  /** The newest checkpoint that can be restored, or null if the job has not had one. */
  @Nullable Checkpoint next() throws IOException {
    rollback.forget();
    List<CheckpointEntry> entries = catalog.store().resumable();
    for (CheckpointEntry entry : entries) {
      if (entry.markedBad() != null) {
        skip(entry.number(), entry.directory(), entry.markedBad());
      } else if (!rejected.contains(entry.directory())) {
        try {
          return resume(entry.open());
        } catch (DamagedDataException e) {
          markBad(entry.number(), entry.directory(), String.valueOf(e.getMessage()));
        }
      }
    }
    if (origin != null && !rejected.contains(origin.directory())) {
      return rollBackTo(origin);
    }
    String from = settings.start().from();
    if (origin == null && from != null) {
      return startFrom(from);
    }
    if (!entries.stream().allMatch(CheckpointEntry::isLocalOnly) || origin != null) {
      throw new RestartRefusedException(
          "no checkpoint in "
              + catalog.store().directory()
              + " can be restored, and nothing was deleted. Use --from to try a particular checkpoint again, or"
              + " --fresh to start from zero");
    }
    if (mark.from() != null) {
      throw new RestartRefusedException(
          "this job began with --from "
              + mark.from()
              + " and has no checkpoint of its own. Give the same --from again, or --fresh to start from zero");
    }
    journal.announce(
        "from-zero",
        (entries.isEmpty()
                ? "there is no checkpoint yet"
                : "no checkpoint had reached the job directory")
            + ", so the job starts again from the beginning");
    rollback.toStart();
    return null;
  }

  /** Some checks read the program's data, as when a declared job changes its number of ranks. */
  private Checkpoint resume(Checkpoint checkpoint) throws IOException {
    try {
      return rollBackTo(checkpoint);
    } catch (LocalOnlyException e) {
      return rollBackTo(local.collect(checkpoint));
    }
  }

  /** The checkpoint to fall back to from the chosen one, or null if there is none. */
  RestartPolicy.@Nullable EarlierCheckpoint checkpointBefore(Checkpoint chosen) {
    List<CheckpointEntry> entries = catalog.store().resumable();
    int place =
        entries.stream().map(CheckpointEntry::directory).toList().indexOf(chosen.directory());
    if (place < 0) {
      return null;
    }
    boolean began = origin != null && origin.directory().equals(chosen.directory());
    String before =
        entries.stream()
            .skip(place + 1L)
            .filter(entry -> entry.markedBad() == null)
            .map(entry -> Long.toString(entry.number()))
            .findFirst()
            .orElse(began ? null : settings.start().from());
    return before == null ? null : new RestartPolicy.EarlierCheckpoint(before, place == 0);
  }

  /** Never tries this checkpoint again. */
  void markBad(long number, Path directory, String reason) {
    skip(number, directory, reason);
    try {
      // Another job's checkpoint may have the number of one of ours.
      if (catalog.store().list().stream()
          .map(CheckpointEntry::directory)
          .anyMatch(directory::equals)) {
        catalog.epoch().markBad(number, reason);
      }
    } catch (UncheckedIOException e) {
      // A later supervisor finds the fault again by itself.
    }
  }

  private void skip(long number, Path directory, String reason) {
    if (rejected.add(directory)) {
      journal.announce(
          "unrestorable",
          "checkpoint " + number + " can't be restored: " + reason,
          Map.of("checkpoint", number, "reason", reason));
    }
  }

  private Checkpoint rollBackTo(Checkpoint checkpoint) throws IOException {
    checkpoint.checkRestorable();
    fit.require(checkpoint);
    for (String line : launcher.checkInput(checkpoint, settings.start().from() != null)) {
      journal.announce("warning", line);
    }
    rollback.toCheckpoint(checkpoint);
    journal.announce(
        "resuming",
        "resuming from checkpoint " + checkpoint.number() + fit.differenceFrom(checkpoint),
        Map.of("checkpoint", checkpoint.number()));
    return checkpoint;
  }
}
