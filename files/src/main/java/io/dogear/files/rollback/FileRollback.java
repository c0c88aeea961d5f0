package io.dogear.files.rollback;

import static java.util.Objects.requireNonNull;

import io.dogear.base.failure.DamagedDataException;
import io.dogear.base.failure.RestartRefusedException;
import io.dogear.files.disk.FileLayer;
import io.dogear.files.disk.FileStatus;
import io.dogear.files.disk.LocalFiles;
import io.dogear.files.format.AttemptHistory;
import io.dogear.files.format.FileInventory;
import io.dogear.files.format.JobLocation;
import io.dogear.files.format.JournalSegment;
import io.dogear.store.part.PartSource;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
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
  private interface Work<T> {
    T run() throws IOException;
  }

  /** A rollback that has been applied. */
  private record Applied(
      RollbackPlan plan, @Nullable AttemptHistory earlier, RollbackBackups cutOff) {}

  private final FileLayer disk;
  private final JobLocation location;
  private final Path directory;
  private final JournalDirectory journal;
  private final Predicate<Path> isRunning;
  private @Nullable Applied unconfirmed;

  /**
   * For the job at this location.
   *
   * @param isRunning says of another job's directory whether a job is running in it
   */
  public FileRollback(FileLayer disk, JobLocation location, Predicate<Path> isRunning) {
    this.disk = disk;
    this.location = location;
    this.directory = location.journal();
    this.journal = new JournalDirectory(disk, location);
    this.isRunning = isRunning;
  }

  /** For a job that this process runs, whose ranks keep their journals in this directory. */
  public static FileRollback here(Path directory, Predicate<Path> isRunning) {
    return unchecked(
        () -> new FileRollback(LocalFiles.INSTANCE, JobLocation.here(directory), isRunning));
  }

  /** For looking at a job from outside, as if from the working directory that it last ran in. */
  public static FileRollback whereItRan(Path directory) {
    FileLayer disk = LocalFiles.INSTANCE;
    JobLocation here = unchecked(() -> JobLocation.here(directory));
    JobLocation last;
    try {
      AttemptHistory history = unchecked(() -> AttemptHistory.read(disk, directory));
      last = history == null ? null : history.location();
    } catch (DamagedDataException e) {
      last = null;
    }
    return new FileRollback(disk, last == null ? here : last.movedWith(here.journal()), _ -> false);
  }

  /** Begins a new job: forgets the journal, and leaves the program's files as they are. */
  public void startAfresh() {
    unchecked(
        () -> {
          try {
            RollbackPlan.finishInterrupted(disk, location);
          } catch (RestartRefusedException | DamagedDataException e) {
            // The user has given the old job up.
          }
          unconfirmed = null;
          disk.delete(IgnoreList.file(directory));
          // The history goes first: its checkpoints must not trust a journal that is half deleted.
          AttemptHistory.delete(disk, directory);
          journal.deleteUnneeded(null);
          journal.markSegments();
          AttemptHistory.begin(disk, "", 0)
              .resuming(0, false, disk.host(), location)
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
    return withJournal(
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
    return withJournal(
        () -> {
          AttemptHistory stored = recover();
          long cut = cutOf(stored, ranks.getFirst());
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

  /** The cut of a checkpoint in this journal, or -1 if the journal is not the checkpoint's. */
  private long cutOf(@Nullable AttemptHistory history, FileInventory checkpoint)
      throws IOException {
    if (history == null || !journal.hasSegments(history)) {
      return -1;
    }
    long cut = history.cutOf(checkpoint);
    if (cut < 0 && history.identity().equals(checkpoint.journal())) {
      throw new RestartRefusedException(
          "the job's files have been taken back to before checkpoint "
              + checkpoint.number()
              + " or their journal no longer reaches it, so they can't be made what they were then. "
              + withoutJournal());
    }
    return cut;
  }

  private @Nullable AttemptHistory recover() throws IOException {
    unconfirmed = null;
    return journal.recover();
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
    if (earlier != null && !journal.hasSegments(earlier)) {
      // With the marker back, this history would pass for one whose segments are all there.
      AttemptHistory.delete(disk, directory);
      earlier = null;
    }
    journal.markSegments();
    AttemptHistory trial = history.resuming(cut, false, disk.host(), location);
    RollbackBackups cutOff = new RollbackBackups(disk, directory, trial);
    List<String> lines = new ArrayList<>();
    RollbackPlan plan;
    try {
      // The plan relies on the names as they are now, and those need not be on disk yet.
      for (Path changed : state.tree.changedDirectories()) {
        disk.force(changed);
      }
      EarlyEvidence.write(disk, location, cut, trial.attempt(), state, planner.stamps);
      state.check.settle();
      planner.stamps.writeSettled(
          disk, new JournalSegment(directory, cut, trial.attempt(), JournalSegment.ROLLBACK));
      planner.notes(state).write(disk, directory, trial.attempt());
      List<RollbackStep> steps =
          new StepBuilder(disk, state.tree, cutOff, journal.staging(trial.attempt())).build();
      plan =
          new RollbackPlan(
              steps, history.resuming(cut, state.undoesAnything, disk.host(), location));
      lines.addAll(cutOff.describe());
      plan.apply(disk, location);
    } catch (IOException | RuntimeException e) {
      if (!RollbackPlan.isUnfinished(disk, directory)
          && Objects.equals(earlier, AttemptHistory.read(disk, directory))) {
        cutOff.discard();
        disk.deleteTree(journal.staging(trial.attempt()));
      }
      throw e;
    }
    unconfirmed = new Applied(plan, earlier, cutOff);
    lines.addAll(planner.warnings(state));
    return lines;
  }

  /** Notes that all processes of the last attempt have ended, so that later writes are others'. */
  public void attemptEnded() {
    unchecked(
        () -> {
          AttemptHistory history = AttemptHistory.read(disk, directory);
          if (history != null
              && journal.segments().stream()
                  .anyMatch(
                      segment ->
                          segment.attempt() == history.attempt() && history.isLive(segment))) {
            history.ending(disk.now()).write(disk, directory);
          }
          return true;
        });
  }

  /** Notes that the attempt has got somewhere, so that its rollback will never be taken back. */
  public void confirm() {
    if (unconfirmed != null) {
      unchecked(this::recover);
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
        && withJournal(
            () -> {
              undoAttempt();
              RollbackPlan inverse = applied.plan.inverse(applied.earlier);
              try (Closeable _ = disk.lock(inverse.editedFiles())) {
                inverse.apply(disk, location);
              }
              applied.cutOff.discard();
              recover();
              return true;
            });
  }

  /**
   * Undoes what the last attempt has done, but leaves the segments from before it where they are.
   */
  private void undoAttempt() throws IOException {
    AttemptHistory history = requireNonNull(AttemptHistory.read(disk, directory));
    long cut = history.resumedFrom();
    try (RestartPlanner planner = new RestartPlanner(disk, location, List.of(), false)) {
      CutState state = planner.fromJournal(history, cut, _ -> false, true);
      planner.requirePossible(state);
      if (state.undoesAnything) {
        // The stamps that the first rollback settled must outlive this one.
        byte[] stamps =
            disk.readAll(
                new JournalSegment(directory, cut, history.attempt(), JournalSegment.ROLLBACK)
                    .settled());
        if (stamps != null) {
          disk.publish(
              new JournalSegment(directory, cut, history.attempt() + 1, JournalSegment.ROLLBACK)
                  .settled(),
              stamps);
        }
        apply(planner, state, history, history, cut);
        unconfirmed = null;
      }
    }
  }

  /**
   * Why a restart from a checkpoint of this job would be refused for its files, or null.
   *
   * @param atRest whether the job has stopped, so that the files themselves can be checked too
   */
  public @Nullable String obstacle(List<PartSource> parts, boolean atRest) {
    FileInventory first = FileInventory.read(parts.getFirst());
    try {
      return withJournal(
              () -> {
                AttemptHistory history = AttemptHistory.read(disk, directory);
                long cut = cutOf(history, first);
                if (atRest
                    && first.location() != null
                    && !RollbackPlan.isUnfinished(disk, directory)) {
                  List<FileInventory> ranks = parts.stream().map(FileInventory::read).toList();
                  RestartPlanner planner =
                      new RestartPlanner(
                          disk,
                          location,
                          ranks,
                          history == null || !history.identity().equals(first.journal()));
                  return Optional.ofNullable(
                      planner.obstacle(
                          history != null && cut >= 0
                              ? planner.fromJournal(history, cut, isRunning, false)
                              : planner.withoutJournal(null, null, isRunning)));
                }
                return gaps().stream()
                    .filter(gap -> cut >= 0 && gap.cut() >= cut)
                    .map(JournalGap::describe)
                    .findFirst();
              })
          .orElse(null);
    } catch (RestartRefusedException e) {
      return e.getMessage();
    }
  }

  /** The changes that ranks could not journal, but for those to files that the user ignores. */
  public List<JournalGap> gaps() {
    return unchecked(
        () -> {
          AttemptHistory history =
              disk.list(directory.resolve(JournalSegment.GAPS)).isEmpty()
                  ? null
                  : AttemptHistory.read(disk, directory);
          return history == null ? List.of() : JournalGap.list(disk, location, history);
        });
  }

  /** Whether a checkpoint, given by any one rank's parts, has a use for this journal. */
  public boolean serves(PartSource rank) {
    FileInventory checkpoint = FileInventory.read(rank);
    AttemptHistory history = unchecked(() -> AttemptHistory.read(disk, directory));
    return history != null
        && checkpoint.journal().equals(history.identity())
        && history.cutOf(checkpoint) >= 0;
  }

  /** The paths that the job has changed since a cut, as far back as the journal reaches. */
  public SortedSet<Path> changedPaths(long cut) throws IOException {
    SortedSet<Path> paths = new TreeSet<>();
    AttemptHistory history = AttemptHistory.read(disk, directory);
    for (LoggedEntry logged :
        history == null
            ? List.<LoggedEntry>of()
            : new UndoLog(disk, location, history, cut).entries) {
      paths.addAll(logged.paths());
    }
    return paths;
  }

  /** Makes durable all that a job that has finished did to files after this cut. */
  public void forceChanges(long cut) throws IOException {
    Set<Path> paths = new LinkedHashSet<>();
    for (Path path : changedPaths(cut)) {
      FileStatus status = disk.status(path);
      if (status != null && status.isFile()) {
        paths.add(path);
      }
      paths.add(FileLayer.parent(path));
    }
    for (Path path : paths) {
      disk.force(path);
    }
  }

  /** Forgets what only checkpoints before this one would need. */
  public void prune(long oldestKeptCheckpoint) {
    if (unchecked(() -> journal.prune(oldestKeptCheckpoint))) {
      unconfirmed = null;
    }
  }

  private <T> T withJournal(Work<T> work) {
    try {
      return unchecked(work);
    } catch (DamagedDataException e) {
      // No other checkpoint would fare better, so this is no reason to give one up.
      throw new RestartRefusedException(
          "the journal of the job's files is damaged: " + e.getMessage() + ". " + withoutJournal());
    }
  }

  private static <T extends @Nullable Object> T unchecked(Work<T> work) {
    try {
      return work.run();
    } catch (IOException e) {
      throw new UncheckedIOException(
          e.getClass() == IOException.class ? e.getMessage() : e.toString(), e);
    }
  }

  private String withoutJournal() {
    return "Put the files right yourself and move "
        + directory
        + " away, or start again with --fresh";
  }
}
