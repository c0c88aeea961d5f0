package io.dogear.files.rollback;

import static io.dogear.files.rollback.JournalDirectory.unchecked;

import io.dogear.base.failure.DamagedDataException;
import io.dogear.base.failure.RestartRefusedException;
import io.dogear.files.format.AttemptHistory;
import io.dogear.files.format.FileInventory;
import io.dogear.files.format.JobLocation;
import io.dogear.files.format.JournalSegment;
import io.dogear.store.disk.FileLayer;
import io.dogear.store.disk.LocalFiles;
import io.dogear.store.part.PartSource;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Answers questions about a job's file journal, and changes nothing. The job may be running. */
public final class JournalQueries {
  private final FileLayer disk;
  private final JobLocation location;
  private final JournalDirectory journal;
  private final Predicate<Path> isRunning;

  JournalQueries(FileLayer disk, JobLocation location, Predicate<Path> isRunning) {
    this.disk = disk;
    this.location = location;
    this.journal = new JournalDirectory(disk, location);
    this.isRunning = isRunning;
  }

  /** For looking at a job from outside, as if from the working directory that it last ran in. */
  public static JournalQueries whereItRan(Path directory) {
    FileLayer disk = LocalFiles.INSTANCE;
    JobLocation here = unchecked(() -> JobLocation.here(directory));
    JobLocation last;
    try {
      AttemptHistory history = unchecked(() -> AttemptHistory.read(disk, directory));
      last = history == null ? null : history.location();
    } catch (DamagedDataException e) {
      last = null;
    }
    return new JournalQueries(
        disk, last == null ? here : last.movedWith(here.journal()), _ -> false);
  }

  /**
   * Why a restart from a checkpoint of this job would be refused for its files, or null.
   *
   * @param atRest whether the job has stopped, so that the files themselves can be checked too
   */
  public @Nullable String obstacle(List<PartSource> parts, boolean atRest) {
    FileInventory first = FileInventory.read(parts.getFirst());
    try {
      return journal.<@Nullable String>refusingIfDamaged(() -> findObstacle(first, parts, atRest));
    } catch (RestartRefusedException e) {
      return e.getMessage();
    }
  }

  private @Nullable String findObstacle(FileInventory first, List<PartSource> parts, boolean atRest)
      throws IOException {
    AttemptHistory history = journal.history();
    long cut = journal.cutOf(history, first);
    if (!atRest
        || first.location() == null
        || RollbackPlan.isUnfinished(disk, location.journal())) {
      return gaps().stream()
          .filter(gap -> cut >= 0 && gap.cut() >= cut)
          .map(JournalGap::describe)
          .findFirst()
          .orElse(null);
    }
    List<FileInventory> ranks = parts.stream().map(FileInventory::read).toList();
    boolean foreign = history == null || !history.identity().equals(first.journal());
    RestartPlanner planner = new RestartPlanner(disk, location, ranks, foreign);
    return planner.obstacle(
        history != null && cut >= 0
            ? planner.fromJournal(history, cut, isRunning, false)
            : planner.withoutJournal(null, null, isRunning));
  }

  /** The changes that ranks could not journal, but for those to files that the user ignores. */
  public List<JournalGap> gaps() {
    return unchecked(
        () -> {
          AttemptHistory history =
              disk.list(location.journal().resolve(JournalSegment.GAPS)).isEmpty()
                  ? null
                  : journal.history();
          return history == null ? List.of() : JournalGap.list(disk, location, history);
        });
  }

  /** Whether a checkpoint, given by any one rank's parts, has a use for this journal. */
  public boolean serves(PartSource rank) {
    FileInventory checkpoint = FileInventory.read(rank);
    AttemptHistory history = unchecked(journal::history);
    return history != null
        && checkpoint.journal().equals(history.identity())
        && history.cutOf(checkpoint) >= 0;
  }

  /** The paths that the job has changed since a cut, as far back as the journal reaches. */
  public SortedSet<Path> changedPaths(long cut) throws IOException {
    SortedSet<Path> paths = new TreeSet<>();
    AttemptHistory history = journal.history();
    for (LoggedEntry logged :
        history == null
            ? List.<LoggedEntry>of()
            : new UndoLog(disk, location, history, cut).entries) {
      paths.addAll(logged.paths());
    }
    return paths;
  }
}
