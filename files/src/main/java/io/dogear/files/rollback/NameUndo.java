package io.dogear.files.rollback;

import static java.util.Objects.requireNonNull;

import io.dogear.files.format.FileFingerprint;
import io.dogear.files.format.FileStamp;
import io.dogear.files.format.FileUse;
import io.dogear.files.format.JournalEntry;
import io.dogear.files.format.JournalEntry.Created;
import io.dogear.files.format.JournalEntry.Opened;
import io.dogear.files.format.JournalEntry.Removed;
import io.dogear.files.format.JournalEntry.Renamed;
import io.dogear.files.rollback.LoggedEntry.FileKey;
import io.dogear.files.rollback.PlannedTree.TreeNode;
import io.dogear.store.disk.FileLayer;
import io.dogear.store.disk.FileStatus;
import io.dogear.store.disk.FileType;
import io.dogear.store.disk.ReadableFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Undoes creations, removals and renames in the planned tree, from the last to the first. On the
 * way it finds out which file each entry about contents belongs to.
 */
final class NameUndo {
  /** A node that has been taken out of the tree, and where it was. */
  private record Removal(TreeNode node, TreeNode directory, String name, Path path) {}

  private final FileLayer disk;
  private final PlannedTree tree;
  private final UndoLog log;
  private final UnrecordedNames unrecorded;
  private final CheckpointStamps stamps;
  private final IgnoreList ignored;
  private final List<String> obstacles;
  private final Map<FileKey, Path> openedPaths = new HashMap<>();
  private final Map<FileKey, PlannedFile> openedFiles = new HashMap<>();

  /** By the time of the removal, which a rename that replaces the file shares. */
  private final Map<FileKey, Long> removedInodes = new HashMap<>();

  /** What the job has made, the last first, with the first entry that says so. */
  private final Map<Removal, LoggedEntry> created = new LinkedHashMap<>();

  private final Map<Path, Removal> lastCreated = new HashMap<>();

  /** What others have put at names that the job had freed. */
  private final List<Removal> displaced = new ArrayList<>();

  private final Map<TreeNode, LoggedEntry> restored = new LinkedHashMap<>();
  private final Map<TreeNode, LoggedEntry> renamed = new LinkedHashMap<>();

  NameUndo(
      FileLayer disk,
      PlannedTree tree,
      UndoLog log,
      UnrecordedNames unrecorded,
      CheckpointStamps stamps,
      IgnoreList ignored,
      List<String> obstacles) {
    this.disk = disk;
    this.tree = tree;
    this.log = log;
    this.unrecorded = unrecorded;
    this.stamps = stamps;
    this.ignored = ignored;
    this.obstacles = obstacles;
  }

  /**
   * Walks the log backwards, and gives each file its entries.
   *
   * @return the files that have entries, with the path at which the job first opened each
   */
  Map<PlannedFile, Path> undo() throws IOException {
    for (LoggedEntry logged : log.entries) {
      if (logged.entry() instanceof Opened) {
        openedPaths.put(logged.key(), logged.paths().getFirst());
      } else if (logged.entry() instanceof Removed removed) {
        removedInodes.put(timeKey(logged), removed.status().inode());
      } else if (logged.entry() instanceof JournalEntry.Reopened again) {
        Path path = openedPaths.get(new FileKey(logged.origin().segment(), again.earlier()));
        if (path != null) {
          openedPaths.put(logged.key(), path);
        }
      }
    }
    for (LoggedEntry logged : log.entries.reversed()) {
      List<Path> paths = logged.paths();
      if (paths.stream().noneMatch(ignored::covers)) {
        undo(logged, paths);
      }
    }
    Map<PlannedFile, Path> changed = new LinkedHashMap<>();
    for (LoggedEntry logged : log.entries) {
      PlannedFile file =
          logged.entry() instanceof JournalEntry.OfFile ? openedFiles.get(logged.key()) : null;
      if (file != null) {
        file.resolve().entries.add(logged);
        changed.putIfAbsent(file.resolve(), requireNonNull(openedPaths.get(logged.key())));
      }
    }
    return changed;
  }

  private static FileKey timeKey(LoggedEntry logged) {
    return new FileKey(logged.origin().segment(), logged.time());
  }

  private void undo(LoggedEntry logged, List<Path> paths) throws IOException {
    unrecorded.beforeUndoing(logged);
    switch (logged.entry()) {
      case Opened opened -> bind(logged, paths.getFirst(), opened.status().type());
      case JournalEntry.Reopened _ -> {
        Path path = openedPaths.get(logged.key());
        if (path != null && !ignored.covers(path)) {
          bind(logged, path, FileType.FILE);
        }
      }
      case Created entry -> uncreate(logged, entry, paths.getFirst());
      case JournalEntry.Linked entry ->
          unlink(logged, paths.getFirst(), logged.origin().relocation().entry(entry.existing()));
      case Removed entry -> restore(logged, entry, paths.getFirst());
      case Renamed entry -> renameBack(logged, entry, paths.getFirst(), paths.getLast());
      default -> {}
    }
  }

  private void bind(LoggedEntry logged, Path path, FileType type) throws IOException {
    TreeNode node = tree.find(path);
    if (node == null) {
      node = tree.missing(type);
      tree.attach(node, path);
    }
    if (node.type == type) {
      openedFiles.put(logged.key(), node.file);
    }
  }

  private void uncreate(LoggedEntry logged, Created entry, Path path) throws IOException {
    TreeNode node = tree.find(path);
    Removal later = lastCreated.get(path);
    if (later != null && (node == null || (node.missing && !restored.containsKey(node)))) {
      // Two ranks both found the name free, and only one of them made the file.
      vacate(path, later.node);
      created.put(later, logged);
      later.node.file.creation = logged;
    } else if (node != null && node.type == entry.type() && pointsTo(node, entry.target())) {
      node.file.creation = logged;
      Removal removal = takeOut(node, path);
      created.put(removal, logged);
      lastCreated.put(path, removal);
    }
  }

  private boolean pointsTo(TreeNode node, String target) throws IOException {
    return node.type != FileType.SYMBOLIC_LINK
        || node.missing
        || target.equals(node.path == null ? node.target : disk.readLink(node.path));
  }

  private void unlink(LoggedEntry logged, Path path, Path existing) throws IOException {
    TreeNode node = tree.find(path);
    TreeNode other = tree.existing(existing);
    if (node != null
        && node.type != FileType.DIRECTORY
        && (node.missing
            || other == null
            || restored.containsKey(node)
            || holdTheSame(node, other))) {
      if (node.missing && other != null && other.type == node.type) {
        node.file.sameAs = other.file;
      }
      created.put(takeOut(node, path), logged);
    }
  }

  /** A copy of the project may have turned two links into two files. */
  private boolean holdTheSame(TreeNode one, TreeNode other) throws IOException {
    long size = one.file.size();
    return one.file.equals(other.file)
        || (one.type == FileType.FILE
            && other.type == FileType.FILE
            && size == other.file.size()
            && FileFingerprint.of(disk, requireNonNull(one.path), size, false)
                .equals(FileFingerprint.of(disk, requireNonNull(other.path), size, false)));
  }

  private void restore(LoggedEntry logged, Removed entry, Path path) throws IOException {
    if (!log.hasSucceeded(logged) && tree.existing(path) != null) {
      return;
    }
    FileType type = entry.status().type();
    Path kept = logged.origin().segment().kept(entry.kept());
    FileStatus status = entry.kept() < 0 ? null : disk.status(kept);
    TreeNode node;
    if (type != FileType.FILE) {
      node = tree.toMake(type, entry.status().mode());
      node.target = entry.target();
    } else if (status == null) {
      node = tree.missing(type);
    } else {
      node = tree.onDisk(kept, status, null);
      node.file.onlyInJournal = status.links() == 1;
    }
    restored.put(node, logged);
    vacate(path, node);
    tree.attach(node, path);
  }

  private void renameBack(LoggedEntry logged, Renamed entry, Path from, Path to)
      throws IOException {
    TreeNode node = tree.find(to);
    FileStatus now = node == null || node.diskParent == null ? null : node.file.status;
    boolean arrived = now != null && now.inode() == entry.status().inode();
    if (!log.hasSucceeded(logged)
        && !arrived
        && (tree.existing(from) != null
            || (now != null && Objects.equals(now.inode(), removedInodes.get(timeKey(logged)))))) {
      return;
    }
    if (node == null || node.type != entry.status().type()) {
      node = tree.missing(entry.status().type());
    } else {
      tree.detach(node);
      renamed.putIfAbsent(node, logged);
    }
    vacate(from, node);
    tree.attach(node, from);
  }

  /** Frees a path for the node that was there earlier. */
  private void vacate(Path path, TreeNode earlier) throws IOException {
    lastCreated.remove(path);
    TreeNode occupant = tree.find(path);
    if (occupant == null) {
      return;
    }
    Removal removal = takeOut(occupant, path);
    if (occupant.missing && !tree.holdsAnything(occupant)) {
      // A rank opened the file between another rank's entry and its removal or rename.
      occupant.file.sameAs =
          occupant.type != earlier.type || occupant.file.equals(earlier.file.resolve())
              ? null
              : earlier.file;
    } else if (!restored.containsKey(occupant)
        && !(isChildsWork(occupant) && isChildsName(path, earlier))) {
      displaced.add(removal);
    }
  }

  /**
   * A program often frees a name for a child to write to. The signs are that an earlier child wrote
   * the file, or that a child's command line names the file.
   */
  private boolean isChildsName(Path path, TreeNode earlier) {
    return isChildsWork(earlier)
        || log.isNamedInACommand(path)
        || stamps.stampsAt(path).stream()
            .anyMatch(stamp -> stamp.activity().has(FileStamp.RankActivity.FROM_CHILD));
  }

  /** Whether a file was last written while one of the job's child processes was running. */
  private boolean isChildsWork(TreeNode node) {
    FileStatus status = node.file.status;
    return status != null
        && (status.isFile() || status.type() == FileType.SYMBOLIC_LINK)
        && log.childTimes().covers(status.modified(), status.modified() + 1);
  }

  private Removal takeOut(TreeNode node, Path path) {
    Removal removal = new Removal(node, requireNonNull(node.parent), node.name, path);
    tree.detach(node);
    return removal;
  }

  /**
   * Once the files' contents are planned: puts back what is not the job's to remove, or what a rank
   * that cut later had already used.
   *
   * @return lines for the user about files that stay
   */
  List<String> keepWhatOthersNeed() throws IOException {
    List<String> lines = new ArrayList<>();
    for (Removal removal : displaced) {
      putBack(removal);
    }
    for (Map.Entry<Removal, LoggedEntry> each : created.entrySet()) {
      TreeNode node = each.getKey().node;
      LoggedEntry logged = each.getValue();
      if (node.type == FileType.DIRECTORY
          && !log.childTimes().isEmpty()
          && !isUsedByLateRank(each.getKey().path, logged)) {
        takeOutChildrensWork(node, each.getKey().path);
      }
      boolean holds =
          node.type == FileType.DIRECTORY
              ? tree.holdsAnything(node)
              : node.type == FileType.FILE && node.file.content.length() > 0;
      if (logged.entry() instanceof Created
          && (holds || (!node.missing && isUsedByLateRank(each.getKey().path, logged)))) {
        putBack(each.getKey());
        if (node.file.shared || (node.type == FileType.DIRECTORY && !logged.isEarly())) {
          lines.add(
              each.getKey().path
                  + " stays, because it holds something that this job did not write");
        }
      }
    }
    return lines;
  }

  /** Empties a directory that the job has made of what its child processes have put there. */
  private void takeOutChildrensWork(TreeNode directory, Path path) throws IOException {
    for (String name : directory.path == null ? List.<String>of() : disk.list(directory.path)) {
      TreeNode node = tree.child(directory, name);
      if (node != null && node.stays() && stamps.at(path.resolve(name)).isEmpty()) {
        if (node.type == FileType.DIRECTORY) {
          takeOutChildrensWork(node, path.resolve(name));
        }
        if (node.type == FileType.DIRECTORY
            ? !tree.holdsAnything(node)
            : isChildsWork(node) && !node.file.shared) {
          tree.detach(node);
        }
      }
    }
  }

  private boolean isUsedByLateRank(Path path, LoggedEntry creation) {
    long removedAt =
        stamps.stampsAt(path).stream()
            .filter(stamp -> stamp.use() == FileUse.REMOVED)
            .mapToLong(stamp -> stamp.activity().changedAt())
            .max()
            .orElse(0);
    for (CheckpointStamps.RankStamp each : stamps.at(path)) {
      FileUse use = each.stamp().use();
      long changedAt = each.stamp().activity().changedAt();
      if (creation.isEarly()
          && !log.wasRenamedEarly(path)
          && each.rank() != creation.rank()
          && (use == FileUse.DIRECTORY
              ? changedAt > removedAt
              : use.isOutput() && (use.isOpen() || changedAt > creation.time()))) {
        return true;
      }
    }
    return false;
  }

  private void putBack(Removal removal) throws IOException {
    TreeNode occupant = tree.child(removal.directory, removal.name);
    if (occupant != null && occupant.missing && !restored.containsKey(occupant)) {
      tree.detach(occupant);
    } else if (occupant != null) {
      obstacles.add(
          removal.path
              + " holds something that this job did not put there, so what the job removed or renamed can't have that name back");
      return;
    }
    tree.attach(removal.node, removal.directory, removal.name);
  }

  /** Checks that what is to get its old name back is what the job removed or renamed. */
  void checkReturningFiles() throws IOException {
    for (Map.Entry<TreeNode, LoggedEntry> each : restored.entrySet()) {
      TreeNode node = each.getKey();
      if (node.type == FileType.FILE
          && node.destination() != null
          && (node.missing || isDamaged(node, each.getValue()))) {
        obstacles.add(
            node.destination()
                + " can't be put back, because its copy in the job directory is gone or damaged");
      } else if (node.destination() != null && wasWrittenByOtherName(node, each.getValue())) {
        obstacles.add(
            node.destination()
                + " can't be put back: the job wrote to it through another hard link, and the job directory is on a disk that can't link to it");
      }
    }
    for (Map.Entry<TreeNode, LoggedEntry> each : renamed.entrySet()) {
      TreeNode node = each.getKey();
      FileStatus now = node.file.status;
      FileStatus then = ((Renamed) each.getValue().entry()).status();
      boolean copied = each.getValue().origin().relocation().isElsewhere();
      if (now != null
          && now.isFile()
          && node.diskParent != null
          && node.file.entries.isEmpty()
          && (now.size() != then.size() || (now.modified() != then.modified() && !copied))) {
        obstacles.add(node.path + " has been changed or replaced since the job gave it that name");
      }
    }
  }

  /** A copy that is no hard link misses the entries about the file's other names. */
  private boolean wasWrittenByOtherName(TreeNode node, LoggedEntry removal) {
    FileStatus then = ((Removed) removal.entry()).status();
    return then.isFile()
        && then.links() > 1
        && log.entries.stream()
            .anyMatch(
                logged ->
                    logged.time() < removal.time()
                        && logged.entry() instanceof Opened opened
                        && opened.status().inode() == then.inode()
                        && openedFiles.containsKey(logged.key())
                        && !node.file.equals(
                            requireNonNull(openedFiles.get(logged.key())).resolve()));
  }

  private boolean isDamaged(TreeNode node, LoggedEntry removal) throws IOException {
    if (!node.file.onlyInJournal
        || node.file.entries.stream().anyMatch(e -> e.time() > removal.time())) {
      return false;
    }
    try (ReadableFile kept = disk.openToRead(requireNonNull(node.path))) {
      return !((Removed) removal.entry()).contents().starts(kept, kept.length());
    }
  }
}
