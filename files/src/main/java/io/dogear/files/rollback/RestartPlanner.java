package io.dogear.files.rollback;

import static java.util.Objects.requireNonNull;

import io.dogear.base.failure.RestartRefusedException;
import io.dogear.files.format.AttemptHistory;
import io.dogear.files.format.FileInventory;
import io.dogear.files.format.FileStamp;
import io.dogear.files.format.FileUse;
import io.dogear.files.format.JobLocation;
import io.dogear.files.format.JournalEntry;
import io.dogear.files.format.JournalSegment;
import io.dogear.files.format.Relocation;
import io.dogear.files.format.RestartNotes;
import io.dogear.files.format.UnreachedRanks;
import io.dogear.store.disk.FileLayer;
import io.dogear.store.disk.FileType;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Plans the state of a job's files for a restart, and collects every reason to refuse that restart.
 */
final class RestartPlanner implements Closeable {

  private final FileLayer disk;
  private final JobLocation location;
  private final IgnoreList ignored;
  private final List<FileInventory> ranks;
  private final RestartFindings findings = new RestartFindings();
  private final List<Path> keptDirectories = new ArrayList<>();
  private final boolean foreign;

  private Relocation relocation;
  private Closeable locks = () -> {};

  CheckpointStamps stamps;

  /**
   * For one checkpoint.
   *
   * @param ranks the checkpoint's ranks; none for the start of the job
   * @param foreign whether the checkpoint was taken with another journal than the job has now
   */
  RestartPlanner(FileLayer disk, JobLocation location, List<FileInventory> ranks, boolean foreign)
      throws IOException {
    this.disk = disk;
    this.location = location;
    this.ranks = ranks;
    this.foreign = foreign;
    this.ignored = new IgnoreList(disk, location);
    this.relocation =
        new Relocation(
            disk, ranks.isEmpty() ? null : ranks.getFirst().location(), location, foreign);
    this.stamps =
        ranks.isEmpty() ? new CheckpointStamps() : new CheckpointStamps(ranks, relocation);
  }

  /**
   * Plans a rollback to a cut of the job's own journal.
   *
   * @param changesFiles whether the plan will be applied. The files that other jobs may append to
   *     then stay locked until this planner is closed
   */
  CutState fromJournal(
      AttemptHistory history, long cut, Predicate<Path> isRunning, boolean changesFiles)
      throws IOException {
    findings.guards.putAll(
        RestartNotes.read(disk, location.journal(), history.attempt()).guarded());
    findings.guards.keySet().removeIf(ignored::covers);
    for (JournalGap gap : JournalGap.list(disk, location, history)) {
      if (gap.cut() >= cut) {
        findings.obstacles.add(gap.describe());
      }
    }
    FileOwner owner =
        FileOwner.at(disk, history.location(), history.identity(), location, isRunning);
    if (owner != null
        && !owner.running()
        && !owner.elsewhere()
        && history.equals(
            FileOwner.historyOfOther(
                disk, requireNonNull(history.location()).journal(), location))) {
      // The original has not run since the copy was made, so the copy may take its place.
      owner = null;
    }
    UndoLog log = new UndoLog(disk, location, history, cut);
    if (!log.makesSymbolicLinks) {
      followNewLinks();
    }
    if (changesFiles) {
      locks = disk.lock(appendedFiles(log));
    }
    keptDirectories.addAll(log.keptDirectories);
    spareOthersFiles(log, owner);
    if (log.settled != null) {
      stamps.readSettled(disk, log.settled, relocation);
    }
    JournalSegment interrupted =
        history.rollingBack()
            ? JournalSegment.ofRollback(
                location.journal(), history.resumedFrom(), history.attempt())
            : null;
    if (interrupted != null && disk.status(interrupted.settled()) != null) {
      log.format1.removeIf(segment -> segment.cut() >= interrupted.cut());
    }
    CutState state = new CutState(disk, log, cut, stamps, ignored, true, interrupted);
    for (Path path : state.format1Paths) {
      Path original = FileOwner.originalOfFormat1(disk, path, history.identity(), location);
      if (original != null && !path.startsWith(location.workingDirectory())) {
        findings.obstacles.add(
            path
                + " belongs to the project in "
                + original
                + ", and a job of an earlier release can resume only there");
        break;
      }
    }
    checkStamps(state, owner, true);
    if (changesFiles && UnreachedRanks.areMarked(disk, FileLayer.parent(location.journal()))) {
      new AbandonedInodes(disk, stamps, ignored).replaceByCopies(state.tree, location.journal());
    }
    findings.warnings.addAll(log.repeatedCommands());
    return state;
  }

  private SortedSet<Path> appendedFiles(UndoLog log) throws IOException {
    SortedSet<Path> files = new TreeSet<>(stamps.paths());
    files.removeIf(path -> !stamps.use(path).appends());
    for (LoggedEntry logged : log.entries) {
      if (logged.entry() instanceof JournalEntry.Opened opened && opened.appends()) {
        files.addAll(logged.paths());
      }
    }
    return files;
  }

  private void followNewLinks() throws IOException {
    relocation = relocation.followingNewLinks();
    stamps = ranks.isEmpty() ? stamps : new CheckpointStamps(ranks, relocation);
  }

  @Override
  public void close() throws IOException {
    locks.close();
  }

  /** In a copy of a project, the files that have not moved with it are the original's. */
  private void spareOthersFiles(UndoLog log, @Nullable FileOwner owner) throws IOException {
    Map<Path, Boolean> onlyAppended = new TreeMap<>();
    for (LoggedEntry logged : log.entries) {
      List<Path> paths = logged.paths();
      for (int i = 0; i < paths.size(); i++) {
        Path path = paths.get(i);
        boolean unmoved =
            owner != null && logged.origin().relocation().isUnmoved(logged.names().get(i), path);
        if ((unmoved || findings.guards.containsKey(path)) && !ignored.covers(path)) {
          boolean appends =
              logged.entry() instanceof JournalEntry.Opened opened
                  ? opened.appends()
                  : logged.entry() instanceof JournalEntry.Created;
          onlyAppended.merge(path, appends, Boolean::logicalAnd);
        }
      }
    }
    for (Map.Entry<Path, Boolean> each : onlyAppended.entrySet()) {
      Path path = each.getKey();
      if (owner != null && owner.elsewhere() && each.getValue()) {
        ignored.add(path);
      } else if (owner != null) {
        findings.obstacles.add(owner.claim(path));
      }
    }
  }

  /**
   * Plans a start from a checkpoint that this job's journal does not cover. Nothing is undone, but
   * in another working directory the job gets its own copies.
   */
  CutState withoutJournal(
      @Nullable Path journalHint, @Nullable Path staging, Predicate<Path> isRunning)
      throws IOException {
    followNewLinks();
    FileInventory checkpoint = ranks.getFirst();
    JobLocation then = checkpoint.location();
    CutState state = new CutState(disk, new UndoLog(), 0, stamps, ignored, true, null);
    if (relocation.isElsewhere() && staging != null) {
      new BranchCopier(disk, ranks, journalHint, staging).copyInto(state, stamps, ignored);
    }
    JobLocation source =
        then == null || journalHint == null
            ? then
            : new JobLocation(then.workingDirectory(), journalHint);
    checkStamps(
        state, FileOwner.at(disk, source, checkpoint.journal(), location, isRunning), false);
    if (!relocation.isElsewhere()
        && stamps.paths().stream().map(stamps::use).anyMatch(FileUse::isOutput)) {
      findings.warnings.add(
          "this job has no journal of the files since the checkpoint, so any that were made after it are still there");
    }
    return state;
  }

  private void checkStamps(CutState state, @Nullable FileOwner owner, boolean journalled)
      throws IOException {
    if (!ranks.isEmpty()) {
      CheckpointFileCheck.Restart restart =
          new CheckpointFileCheck.Restart(
              ranks.getFirst(), location, foreign, relocation.isElsewhere(), journalled, owner);
      new CheckpointFileCheck(disk, restart, stamps, state, findings).checkAllBut(ignored);
    }
    new SharedLinks(disk, stamps, ignored, keptDirectories)
        .replaceByCopies(state.tree, owner != null);
  }

  /** Refuses to change a file that some other process on this host is writing. */
  void checkWriters(CutState state) throws IOException {
    Set<Path> files = new HashSet<>();
    for (PlannedTree.TreeNode node : state.tree.nodes()) {
      Path destination = node.destination();
      if (node.type == FileType.FILE
          && node.path != null
          && node.diskParent != null
          && !ignored.covers(node.path)
          && (destination == null
              ? requireNonNull(node.file.status).links() == 1
              : node.file.changesContent() || stamps.use(destination) == FileUse.WRITING)) {
        files.add(node.path);
      }
    }
    for (Map.Entry<Path, Long> writer : disk.otherWriters(files).entrySet()) {
      throw new RestartRefusedException(
          ("process %d has %s open for writing, and the restart might destroy what that process writes."
                  + " No file has been changed. Run the command again when the process has closed the file or has ended")
              .formatted(writer.getValue(), writer.getKey()));
    }
  }

  /** What stands in the way, in a few words; null if nothing does. */
  @Nullable String obstacle(CutState state) {
    List<String> all =
        Stream.concat(findings.obstacles.stream(), state.obstacles.stream()).toList();
    return all.isEmpty() ? null : RestartFindings.abbreviate(all, "; ");
  }

  /** Throws if anything stands in the way. */
  void requirePossible(CutState state) {
    String obstacle = obstacle(state);
    if (obstacle != null) {
      throw new RestartRefusedException(
          "the job's files are not as the checkpoint needs them, and none has been changed: "
              + obstacle
              + ". Restore the files, or accept them as they are by listing their paths in "
              + IgnoreList.file(location.journal())
              + " (make its directory if need be), or start again with --fresh");
    }
  }

  /** What the user should know of the restart. */
  List<String> warnings(CutState state) {
    return Stream.concat(
            state.notes.stream().limit(RestartFindings.MAX_NAMED), findings.warnings.stream())
        .toList();
  }

  /** What the ranks should know of the restart. */
  RestartNotes notes(CutState state) throws IOException {
    Map<Path, RestartNotes.RestoredOutput> restored = new HashMap<>();
    for (Path path : stamps.paths()) {
      PlannedTree.TreeNode node =
          ignored.covers(path) || findings.guards.containsKey(path)
              ? null
              : state.tree.existing(path);
      if (node != null
          && node.file.content.length() > 0
          && stamps.stampsAt(path).stream()
              .anyMatch(
                  stamp ->
                      stamp.use().isOutput()
                          && stamp.activity().has(FileStamp.RankActivity.AFTER_SET_UP))) {
        boolean streaming =
            stamps.stampsAt(path).stream()
                .allMatch(stamp -> stamp.activity().has(FileStamp.RankActivity.ONE_PASS));
        restored.put(path, new RestartNotes.RestoredOutput(node.file.content.length(), streaming));
      }
    }
    Set<Path> asTheyAre = new HashSet<>(stamps.paths());
    asTheyAre.removeIf(path -> !ignored.covers(path) || stamps.use(path) != FileUse.WRITING);
    long latest = foreign ? 0 : ranks.stream().mapToLong(FileInventory::time).max().orElse(0);
    return new RestartNotes(findings.guards, restored, asTheyAre, latest);
  }
}
