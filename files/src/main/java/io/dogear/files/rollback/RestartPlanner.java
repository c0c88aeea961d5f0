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

/** Checks everything about a job's files that could refuse a restart, and plans their state. */
final class RestartPlanner implements Closeable {
  private static final int MAX_NAMED = 10;

  private final FileLayer disk;
  private final JobLocation location;
  private final IgnoreList ignored;
  private final List<FileInventory> ranks;
  private final Map<Path, RestartNotes.FileGuard> guards = new HashMap<>();
  private final List<String> obstacles = new ArrayList<>();
  private final List<String> warnings = new ArrayList<>();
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

  private boolean isDeclared() {
    return !ranks.isEmpty() && ranks.getFirst().declared();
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
    guards.putAll(RestartNotes.read(disk, location.journal(), history.attempt()).guarded());
    guards.keySet().removeIf(ignored::covers);
    for (JournalGap gap : JournalGap.list(disk, location, history)) {
      if (gap.cut() >= cut) {
        obstacles.add(gap.describe());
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
            ? new JournalSegment(
                location.journal(),
                history.resumedFrom(),
                history.attempt(),
                JournalSegment.ROLLBACK)
            : null;
    if (interrupted != null && disk.status(interrupted.settled()) != null) {
      log.format1.removeIf(segment -> segment.cut() >= interrupted.cut());
    }
    CutState state = new CutState(disk, log, cut, stamps, ignored, true, interrupted);
    for (Path path : state.format1Paths) {
      Path original = FileOwner.originalOfFormat1(disk, path, history.identity(), location);
      if (original != null && !path.startsWith(location.workingDirectory())) {
        obstacles.add(
            path
                + " belongs to the project in "
                + original
                + ", and a job of an earlier release can resume only there");
        break;
      }
    }
    checkStamps(state, owner, true);
    warnings.addAll(log.repeatedCommands());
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
        if ((unmoved || guards.containsKey(path)) && !ignored.covers(path)) {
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
        obstacles.add(owner.claim(path));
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
      warnings.add(
          "this job has no journal of the files since the checkpoint, so any that were made after it are still there");
    }
    return state;
  }

  private void checkStamps(CutState state, @Nullable FileOwner owner, boolean journalled)
      throws IOException {
    JobLocation then = ranks.isEmpty() ? null : ranks.getFirst().location();
    boolean otherJob = foreign && then != null && !then.journal().equals(location.journal());
    List<String> gone = new ArrayList<>();
    for (Path path : stamps.paths()) {
      FileUse use = stamps.use(path);
      RestartNotes.FileGuard guard = guards.get(path);
      if (ignored.covers(path)
          // Each branch has its own links to its own directories.
          || (use.isLink() && foreign && relocation.isElsewhere())
          || (use == FileUse.REMOVED && !state.check.isUnreliable(path))
          || (guard != null && guard.stale())) {
        continue;
      }
      boolean unmoved = stamps.isUnmoved(path);
      if (state.tree.existing(path) == null) {
        if (state.check.isGone(path) && !(isDeclared() && otherJob && unmoved && !use.appends())) {
          checkGone(state, path, use, journalled, gone);
        }
        continue;
      }
      boolean shared =
          unmoved
              && use.appends()
              && (owner == null ? !journalled && relocation.isElsewhere() : owner.elsewhere());
      boolean mayGrow = shared || (journalled && (owner == null || !unmoved));
      boolean disputed =
          !journalled
              && !shared
              && use.isOutput()
              && state.check.isDisputed(path)
              && !state.check.isUnreliable(path);
      boolean matches = !disputed && state.check.matches(path, mayGrow);
      long added =
          requireNonNull(state.tree.existing(path)).file.content.length() - stamps.size(path);
      if (matches && use.appends() && added > 0) {
        state.notes.add(
            path
                + " keeps "
                + added
                + " bytes that something else has appended since the checkpoint");
      }
      boolean taken =
          owner != null
              && unmoved
              && use.isOutput()
              && !shared
              && (owner.running() || owner.elsewhere());
      if (owner != null && taken && use.isOpen()) {
        obstacles.add(owner.claim(path));
      } else if (!matches && isDeclared() && otherJob && unmoved) {
        // The program may have been given other files to write this time.
        guards.put(
            path,
            new RestartNotes.FileGuard(
                true, requireNonNull(ranks.getFirst().location()).jobDirectory().toString()));
      } else if (!matches) {
        obstacles.add(
            disputed
                ? path + " was being written by several ranks, whose journal is not here"
                : describeChange(state, path, use));
      } else if (owner != null && taken) {
        guards.put(path, new RestartNotes.FileGuard(false, owner.jobDirectory().toString()));
      }
    }
    if (!gone.isEmpty()) {
      warnings.add(
          "the job had written " + few(gone, ", ") + ", which is gone; the job goes on without it");
    }
    new SharedLinks(disk, stamps, ignored, keptDirectories)
        .replaceByCopies(state.tree, owner != null);
  }

  private void checkGone(
      CutState state, Path path, FileUse use, boolean journalled, List<String> gone)
      throws IOException {
    Path former = stamps.stampsAt(path).getFirst().name().real();
    if (use == FileUse.DIRECTORY) {
      PlannedTree.TreeNode stand = state.tree.find(path);
      if (stand == null) {
        state.tree.attach(state.tree.toMake(FileType.DIRECTORY, DirectoryStep.DEFAULT_MODE), path);
      }
    } else if (journalled && !stamps.isUnmoved(path) && disk.status(former) != null && !foreign) {
      obstacles.add(
          path
              + " is not there, but "
              + former
              + " is: start the job in its own directory, or bring the file along");
    } else if (use.isOpen() || use.appends() || (use == FileUse.SCRATCH && !isDeclared())) {
      Path real = disk.realPath(path);
      obstacles.add(
          real.equals(path)
              ? path + " is gone"
              : path
                  + " now leads to "
                  + real
                  + " by a symbolic link, and the job needs the file itself there");
    } else if (use != FileUse.READ && use != FileUse.FOLLOWED) {
      gone.add(path.toString());
    }
  }

  private String describeChange(CutState state, Path path, FileUse use) throws IOException {
    PlannedTree.TreeNode node = requireNonNull(state.tree.existing(path));
    if (use.isLink() && node.type == FileType.SYMBOLIC_LINK) {
      return "the symbolic link " + path + " points somewhere else";
    } else if (node.type != FileType.FILE && use != FileUse.DIRECTORY) {
      return path
          + " was a regular file, and is now a "
          + (node.type == FileType.DIRECTORY ? "directory" : "link or a special file");
    }
    PlannedFile file = node.file;
    FileStamp stamp = stamps.stampsAt(path).getFirst();
    String subject = (use.isInput() ? "the input " : "the output ") + path;
    if (file.content.length() != stamp.size()) {
      return "%s has changed: it held %d bytes at the checkpoint, and now has %d"
          .formatted(subject, stamp.size(), file.size());
    }
    return subject
        + " has changed"
        + (stamp.contents().whole()
            ? ""
            : " (a file this large must also keep its modification time, as with cp -a)");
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
    List<String> all = Stream.concat(obstacles.stream(), state.obstacles.stream()).toList();
    return all.isEmpty() ? null : few(all, "; ");
  }

  /** Throws if anything stands in the way. */
  void requirePossible(CutState state) {
    String obstacle = obstacle(state);
    if (obstacle != null) {
      throw new RestartRefusedException(
          "the job's files are not as the checkpoint needs them, and none has been changed: "
              + obstacle
              + ". Restore them, or list those to be taken as they are in "
              + IgnoreList.file(location.journal())
              + ", or start again with --fresh");
    }
  }

  private static String few(List<String> items, String separator) {
    List<String> distinct = items.stream().distinct().toList();
    String named =
        String.join(separator, distinct.subList(0, Math.min(MAX_NAMED, distinct.size())));
    return distinct.size() <= MAX_NAMED
        ? named
        : named + separator + "and " + (distinct.size() - MAX_NAMED) + " more";
  }

  /** What the user should know of the restart. */
  List<String> warnings(CutState state) {
    return Stream.concat(state.notes.stream().limit(MAX_NAMED), warnings.stream()).toList();
  }

  /** What the ranks should know of it. */
  RestartNotes notes(CutState state) throws IOException {
    Map<Path, RestartNotes.RestoredOutput> restored = new HashMap<>();
    for (Path path : stamps.paths()) {
      PlannedTree.TreeNode node =
          ignored.covers(path) || guards.containsKey(path) ? null : state.tree.existing(path);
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
    return new RestartNotes(guards, restored, asTheyAre);
  }
}
