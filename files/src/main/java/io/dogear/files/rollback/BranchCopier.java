package io.dogear.files.rollback;

import static java.util.Objects.requireNonNull;

import io.dogear.base.failure.DamagedDataException;
import io.dogear.files.format.AttemptHistory;
import io.dogear.files.format.FileInventory;
import io.dogear.files.format.FileStamp;
import io.dogear.files.format.FileUse;
import io.dogear.files.format.JobLocation;
import io.dogear.files.format.Relocation;
import io.dogear.files.rollback.PlannedTree.TreeNode;
import io.dogear.store.disk.FileHandle;
import io.dogear.store.disk.FileLayer;
import io.dogear.store.disk.FileStatus;
import io.dogear.store.disk.FileType;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Gives a job that starts from another job's checkpoint its own copies of the files, as they were
 * at that checkpoint. The other job may be running, and nothing of it is changed.
 */
final class BranchCopier {
  /** A closed input is copied up to this size, since the program may read it again. */
  private static final long MAX_CLOSED_INPUT_BYTES = 16 << 20;

  private final FileLayer disk;
  private final List<FileInventory> ranks;
  private final JobLocation source;
  private final Path staging;
  private final Relocation relocation;
  private final Map<PlannedFile, Path> copies = new HashMap<>();
  private final @Nullable AttemptHistory history;

  /** The source's files at the cut, as its journal showed them at one moment. */
  private record SourceView(CutState state, CheckpointStamps stamps, boolean journalled) {}

  /**
   * For a checkpoint in format 2.
   *
   * @param journalHint the journal of the job directory that holds the checkpoint, if one does
   */
  BranchCopier(FileLayer disk, List<FileInventory> ranks, @Nullable Path journalHint, Path staging)
      throws IOException {
    this.disk = disk;
    this.ranks = ranks;
    this.staging = staging;
    FileInventory checkpoint = ranks.getFirst();
    JobLocation then = requireNonNull(checkpoint.location());
    AttemptHistory hinted = journalHint == null ? null : historyIn(journalHint);
    history = hinted != null ? hinted : historyIn(then.journal());
    Path journal =
        hinted != null && journalHint != null ? disk.realPath(journalHint) : then.journal();
    JobLocation last =
        history == null || history.location() == null ? then : requireNonNull(history.location());
    source = last.movedWith(journal);
    relocation = new Relocation(disk, then, source, false);
  }

  private @Nullable AttemptHistory historyIn(Path journal) throws IOException {
    try {
      AttemptHistory found = AttemptHistory.read(disk, journal);
      return found != null
              && found.identity().equals(ranks.getFirst().journal())
              && JournalDirectory.hasSegments(disk, journal, found)
          ? found
          : null;
    } catch (DamagedDataException | AccessDeniedException e) {
      // The files may still be as they were, or have only grown.
      return null;
    }
  }

  private SourceView look() throws IOException {
    long cut =
        history == null || RollbackPlan.isUnfinished(disk, source.journal())
            ? -1
            : history.cutOf(ranks.getFirst());
    boolean journalled =
        history != null
            && cut >= 0
            && JournalGap.list(disk, source, history).stream().noneMatch(gap -> gap.cut() >= cut);
    UndoLog log =
        journalled ? new UndoLog(disk, source, requireNonNull(history), cut) : new UndoLog();
    CheckpointStamps stamps = new CheckpointStamps(ranks, relocation);
    if (log.settled != null) {
      stamps.readSettled(disk, log.settled, relocation);
    }
    CutState state =
        new CutState(disk, log, cut, stamps, new IgnoreList(disk, source), false, null);
    return new SourceView(state, stamps, journalled);
  }

  /** Adds to a branch's planned tree each file of the checkpoint that the branch does not have. */
  void copyInto(CutState branch, CheckpointStamps wanted, IgnoreList ignored) throws IOException {
    SourceView before = look();
    Map<Path, Path> staged = new LinkedHashMap<>();
    for (Path path : wanted.paths()) {
      Path origin = relocation.of(wanted.stampsAt(path).getFirst());
      FileUse use = before.stamps.use(origin);
      TreeNode original = before.state.tree.existing(origin);
      if (wanted.isUnmoved(path) || ignored.covers(path) || branch.tree.existing(path) != null) {
        continue;
      }
      if (original == null
          || (use == FileUse.REMOVED && !before.state.check.isUnreliable(origin))) {
        if (original != null || !before.state.check.isGone(origin)) {
          // The source had nothing here either, whatever one of its ranks saw.
          branch.check.distrust(path);
        }
      } else if (original.type == FileType.DIRECTORY) {
        branch.tree.attach(branch.tree.toMake(FileType.DIRECTORY, original.file.mode), path);
      } else if (original.type == FileType.SYMBOLIC_LINK && use != FileUse.FOLLOWED) {
        TreeNode link = branch.tree.toMake(FileType.SYMBOLIC_LINK, 0);
        link.target = original.path == null ? original.target : disk.readLink(original.path);
        branch.tree.attach(link, path);
      } else if (original.type == FileType.FILE
          && (use != FileUse.READ || wanted.size(path) <= MAX_CLOSED_INPUT_BYTES)) {
        staged.put(path, stage(before, origin, original.file, staged.size()));
      }
    }
    // The source journals each byte before it overwrites the byte, so a second look mends the
    // copies.
    SourceView after = look();
    branch.obstacles.addAll(after.state.obstacles);
    for (Map.Entry<Path, Path> each : staged.entrySet()) {
      Path origin = relocation.of(wanted.stampsAt(each.getKey()).getFirst());
      if (mend(after, origin, each.getValue())) {
        FileStatus status = requireNonNull(disk.status(each.getValue()));
        branch.tree.attach(branch.tree.onDisk(each.getValue(), status, null), each.getKey());
        if (after.state.check.isUnreliable(origin)
            || after.stamps.at(origin).getFirst().rank() < 0
            || after.stamps.at(origin).size() > 1) {
          branch.check.distrust(each.getKey());
        }
      } else {
        branch.obstacles.add(
            origin
                + " is no longer as it was at the checkpoint, and its job's journal can't undo the change");
      }
    }
    if (!staged.isEmpty()) {
      disk.fsyncIfPresent(staging);
    }
  }

  /** Leaves out what was added to a file after the cut, by whomever. */
  private static void cutToStamp(SourceView view, Path origin, PlannedFile file)
      throws IOException {
    long size = view.stamps.size(origin);
    FileStamp stamp = view.stamps.stampsAt(origin).getFirst();
    FileUse use = view.stamps.use(origin);
    if (file.entries.isEmpty()
        && !view.state.check.isUnreliable(origin)
        && file.content.length() > size
        && (use.appends() || (use.isOutput() && stamp.contents().whole()))) {
      file.content.setLength(size);
      file.modified = stamp.modified();
    }
  }

  private Path stage(SourceView view, Path origin, PlannedFile file, int index) throws IOException {
    cutToStamp(view, origin, file);
    disk.makeDirectoriesDurably(staging, FileLayer.PRIVATE_DIRECTORY);
    Path copy = staging.resolve("branch-" + index);
    Path twin = copies.putIfAbsent(file, copy);
    if (twin != null) {
      disk.makeHardLink(copy, twin);
    } else {
      file.content.writeTo(disk, copy);
    }
    return copy;
  }

  private boolean mend(SourceView view, Path origin, Path copy) throws IOException {
    TreeNode original = view.state.tree.existing(origin);
    if (original == null) {
      return false;
    }
    PlannedFile file = original.file;
    cutToStamp(view, origin, file);
    try (FileHandle out = disk.openToWrite(copy)) {
      FileContent.write(disk, file.content.differencesFrom(file.path), out);
      out.setLength(file.content.length());
    }
    disk.setAttributes(copy, file.mode, file.modified);
    disk.fsyncIfPresent(copy);
    // From here on the copy stands for the file, which its job may be changing.
    file.content = FileContent.of(copy, file.content.length());
    return view.state.check.isUnreliable(origin)
        || ((view.journalled || !view.state.check.isDisputed(origin))
            && view.state.check.matches(origin, true));
  }
}
