package io.dogear.files.rollback;

import static io.dogear.files.rollback.JournalDirectory.unchecked;
import static java.util.Objects.requireNonNull;

import io.dogear.base.failure.DamagedDataException;
import io.dogear.base.failure.RestartRefusedException;
import io.dogear.files.format.AttemptHistory;
import io.dogear.files.format.ClockProbe;
import io.dogear.files.format.FileInventory;
import io.dogear.files.format.JobLocation;
import io.dogear.files.format.JournalSegment;
import io.dogear.files.format.UnreachedRanks;
import io.dogear.store.disk.FileLayer;
import io.dogear.store.disk.LocalFiles;
import io.dogear.store.part.PartSource;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Prepares the program's files for an attempt, once for all ranks. One of {@link #startAfresh},
 * {@link #toStart} and {@link #toCheckpoint} is called before every attempt, when no process of an
 * earlier one is alive.
 *
 * <p>A rollback is planned first, and every reason to refuse it is known before a file changes. If
 * a kill or a fault interrupts it, the next call finishes it. Until {@link #confirm}, it can be
 * taken back.
 */
public final class FileRollback {

  private record Applied(
      RollbackPlan plan, @Nullable AttemptHistory earlier, RollbackBackups backups) {}

  private final FileLayer disk;
  private final JobLocation location;
  private final Path directory;
  private final JournalDirectory journal;
  private final Predicate<Path> isRunning;
  private final Runnable requireJob;
  private @Nullable Applied unconfirmed;

  /** Whether any mark of {@link UnreachedRanks} is about an attempt before the present one. */
  private boolean markIsSpent;

  /**
   * For the job at this location.
   *
   * @param isRunning says of another job's directory whether a job is running in it
   * @param requireJob throws if another supervisor has taken the job over, as one does while this
   *     host is paused. It is run before each step that changes files
   */
  public FileRollback(
      FileLayer disk, JobLocation location, Predicate<Path> isRunning, Runnable requireJob) {
    this.requireJob = requireJob;
    this.disk = disk;
    this.location = location;
    this.directory = location.journal();
    this.journal = new JournalDirectory(disk, location);
    this.isRunning = isRunning;
  }

  /** For a job that this process runs, whose ranks keep their journals in this directory. */
  public static FileRollback here(Path directory, Predicate<Path> isRunning, Runnable requireJob) {
    return unchecked(
        () ->
            new FileRollback(
                LocalFiles.INSTANCE, JobLocation.here(directory), isRunning, requireJob));
  }

  public JournalQueries queries() {
    return new JournalQueries(disk, location, isRunning);
  }

  /** Begins a new job: forgets the journal, and leaves the program's files as they are. */
  public void startAfresh() {
    unchecked(
        () -> {
          try {
            RollbackPlan.finishInterrupted(disk, location, requireJob);
          } catch (RestartRefusedException | DamagedDataException e) {
            // The user has given the old job up.
          }
          unconfirmed = null;
          markIsSpent = true;
          disk.delete(IgnoreList.file(directory));
          // The history goes first: its checkpoints must not trust a journal that is half deleted.
          AttemptHistory.delete(disk, directory);
          journal.deleteUnneeded(null);
          disk.deleteTree(directory.resolve(JournalSegment.TICKETS));
          journal.markSegments();
          AttemptHistory.begin(disk, "", 0)
              .resuming(0, false, disk.bootId(), location)
              .write(disk, directory);
          return true;
        });
  }

  /**
   * Undoes all that the job has done to files.
   *
   * @return lines for the user
   * @throws RestartRefusedException if that can't be done, before anything is changed
   */
  public List<String> toStart() {
    return journal.refusingIfDamaged(
        () -> {
          AttemptHistory stored = recover();
          if (stored != null
              && (stored.oldestCut() > 0
                  || !stored.origin().isEmpty()
                  || !journal.hasSegments(stored))) {
            throw new RestartRefusedException(
                "the job's files can't be taken back to its start, as the journal does not reach"
                    + " that far. Use --fresh to start with the files as they are");
          }
          AttemptHistory history =
              stored != null ? stored : AttemptHistory.begin(disk, "", journal.lastAttempt(null));
          try (RestartPlanner planner = new RestartPlanner(disk, location, List.of(), false)) {
            return apply(
                planner, planner.fromJournal(history, 0, isRunning, true), stored, history, 0);
          }
        });
  }

  /**
   * Takes the files back to a checkpoint, which may be another job's.
   *
   * @param parts the checkpoint's parts, for each rank
   * @param journalHint the journal of the job directory that holds the checkpoint, if one does
   * @return lines for the user
   * @throws RestartRefusedException if a file has changed or can't be put back, before anything is
   *     changed
   */
  public List<String> toCheckpoint(List<PartSource> parts, @Nullable Path journalHint) {
    List<FileInventory> ranks = parts.stream().map(FileInventory::read).toList();
    return journal.refusingIfDamaged(
        () -> {
          AttemptHistory stored = recover();
          long cut = journal.cutOf(stored, ranks.getFirst());
          boolean foreign = stored == null || !stored.identity().equals(ranks.getFirst().journal());
          RestartPlanner planner = new RestartPlanner(disk, location, ranks, foreign);
          if (stored != null && cut >= 0) {
            try (planner) {
              return apply(
                  planner, planner.fromJournal(stored, cut, isRunning, true), stored, stored, cut);
            }
          }
          AttemptHistory history =
              AttemptHistory.begin(
                  disk, ranks.getFirst().checkpointId(), journal.lastAttempt(stored));
          Path staging = journal.staging(history.attempt() + 1);
          try {
            return apply(
                planner,
                planner.withoutJournal(journalHint, staging, isRunning),
                stored,
                history,
                0);
          } catch (RestartRefusedException e) {
            if (!RollbackPlan.isUnfinished(disk, directory)) {
              disk.deleteTree(staging);
            }
            throw e;
          }
        });
  }

  /** Finishes an interrupted rollback. The last rollback can no longer be taken back after this. */
  private @Nullable AttemptHistory recover() throws IOException {
    unconfirmed = null;
    return journal.recover(requireJob);
  }

  private List<String> apply(
      RestartPlanner planner,
      CutState state,
      @Nullable AttemptHistory earlier,
      AttemptHistory history,
      long cut)
      throws IOException {
    planner.requirePossible(state);
    planner.checkWriters(state);
    requireJob.run();
    if (earlier != null && !journal.hasSegments(earlier)) {
      // With the marker back, this history would pass for one whose segments are all there.
      AttemptHistory.delete(disk, directory);
      earlier = null;
    }
    journal.markSegments();
    AttemptHistory trial = history.resuming(cut, false, disk.bootId(), location);
    RollbackBackups backups = new RollbackBackups(disk, directory, trial);
    List<String> lines = new ArrayList<>();
    RollbackPlan plan;
    try {
      // The plan relies on the names as they are now, and those need not be on disk yet.
      for (Path changed : state.tree.changedDirectories()) {
        disk.fsyncIfPresent(changed);
      }
      EarlyEvidence.write(disk, location, cut, trial.attempt(), state, planner.stamps);
      state.check.settle();
      planner.stamps.writeSettled(disk, JournalSegment.ofRollback(directory, cut, trial.attempt()));
      planner.notes(state).write(disk, directory, trial.attempt());
      List<RollbackStep> steps =
          new StepBuilder(disk, state.tree, backups, journal.staging(trial.attempt())).build();
      plan =
          new RollbackPlan(
              steps, history.resuming(cut, state.undoesAnything, disk.bootId(), location));
      lines.addAll(backups.describe());
      plan.apply(disk, location, requireJob);
    } catch (IOException | RuntimeException e) {
      if (!RollbackPlan.isUnfinished(disk, directory)
          && Objects.equals(earlier, journal.history())) {
        backups.discard();
        disk.deleteTree(journal.staging(trial.attempt()));
      }
      throw e;
    }
    unconfirmed = new Applied(plan, earlier, backups);
    markIsSpent = true;
    lines.addAll(planner.warnings(state));
    return lines;
  }

  /** The program's paths that the last rollback has changed, until that is confirmed. */
  public List<Path> rolledBackPaths() {
    return unconfirmed == null
        ? List.of()
        : unconfirmed.plan.steps().stream()
            .flatMap(step -> step.paths().stream())
            .filter(path -> !path.startsWith(directory))
            .toList();
  }

  /** Notes that all processes of the last attempt have ended, so that later writes are others'. */
  public void attemptEnded() {
    markIsSpent = false;
    unchecked(
        () -> {
          AttemptHistory history = journal.history();
          if (history != null
              && journal.segments().stream()
                  .anyMatch(
                      segment ->
                          segment.attempt() == history.attempt() && history.isLive(segment))) {
            ClockProbe probe = ClockProbe.take(disk, directory.resolve("probe")).rounded();
            history.ending(disk.now() + probe.shift()).write(disk, directory);
          }
          return true;
        });
  }

  /** Notes that the attempt has made progress, so that its rollback will never be taken back. */
  public void confirm() {
    if (unconfirmed != null) {
      unchecked(this::recover);
    }
    if (markIsSpent) {
      requireJob.run();
      unchecked(
          () -> {
            UnreachedRanks.forget(disk, FileLayer.parent(directory));
            return true;
          });
      markIsSpent = false;
    }
  }

  /**
   * Takes back the last rollback, and all that the attempt has done to files since, because a rank
   * has refused the restart. No process of the attempt may be alive.
   *
   * @return false if the attempt is confirmed or had no rollback, so that nothing was done
   * @throws RestartRefusedException if a file has changed meanwhile; the files then stay as at the
   *     checkpoint
   */
  public boolean revert() {
    Applied applied = unconfirmed;
    unconfirmed = null;
    return applied != null
        && journal.refusingIfDamaged(
            () -> {
              requireJob.run();
              undoAttempt();
              RollbackPlan inverse = applied.plan.inverse(applied.earlier);
              try (Closeable _ = disk.lock(inverse.editedFiles())) {
                inverse.apply(disk, location, requireJob);
              }
              applied.backups.discard();
              recover();
              return true;
            });
  }

  /**
   * Undoes what the last attempt has done, but leaves the segments from before it where they are.
   */
  private void undoAttempt() throws IOException {
    AttemptHistory history = requireNonNull(journal.history());
    long cut = history.resumedFrom();
    try (RestartPlanner planner = new RestartPlanner(disk, location, List.of(), false)) {
      CutState state = planner.fromJournal(history, cut, _ -> false, true);
      planner.requirePossible(state);
      if (state.undoesAnything) {
        // The stamps that the first rollback settled must outlive this one.
        byte[] stamps =
            disk.readAll(JournalSegment.ofRollback(directory, cut, history.attempt()).settled());
        if (stamps != null) {
          disk.publish(
              JournalSegment.ofRollback(directory, cut, history.attempt() + 1).settled(), stamps);
        }
        apply(planner, state, history, history, cut);
        unconfirmed = null;
      }
    }
  }

  /** Makes durable all that a job that has finished did to files after this cut. */
  public void fsyncChanges(long cut) throws IOException {
    Set<Path> paths = new LinkedHashSet<>();
    for (Path path : queries().changedPaths(cut)) {
      paths.add(path);
      paths.add(FileLayer.parent(path));
    }
    disk.fsyncAllPresent(List.copyOf(paths));
  }

  /** Forgets what only checkpoints before this one would need. */
  public void prune(long oldestKeptCheckpoint) {
    if (unchecked(() -> journal.prune(oldestKeptCheckpoint))) {
      unconfirmed = null;
    }
  }
}
