package io.dogear.files.rollback;

import static java.util.Comparator.comparingInt;
import static java.util.Objects.requireNonNull;

import io.dogear.files.format.ByteRanges;
import io.dogear.files.rollback.FileContent.Piece;
import io.dogear.files.rollback.PlannedTree.TreeNode;
import io.dogear.store.disk.FileLayer;
import io.dogear.store.disk.FileStatus;
import io.dogear.store.disk.FileType;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Turns a planned tree into steps, and prepares the copies that the steps need.
 *
 * <p>Files are edited where they are now. Then all that leaves its place does so, the deepest
 * first. Then all that gets a place does so, the shallowest first. What is renamed has a temporary
 * name in between, so that two files can swap their names.
 */
final class StepBuilder {
  /** Two changed ranges this close are kept as one, so that a kept text has no holes. */
  private static final long JOIN_BYTES = 1 << 20;

  private static final int OWNER_MAY_WRITE = 0200;

  private final FileLayer disk;
  private final PlannedTree tree;
  private final RollbackBackups backups;
  private final Path staging;
  private final List<RollbackStep> steps = new ArrayList<>();
  private final Map<TreeNode, Path> waiting = new HashMap<>();
  private final Set<PlannedFile> edited = new HashSet<>();
  private final Map<PlannedFile, Path> stagedFiles = new HashMap<>();

  /** How many names of each file the rollback takes away for good. */
  private final Map<PlannedFile, Integer> lostNames = new HashMap<>();

  /** Prepares files in the staging directory, which need not exist. */
  StepBuilder(FileLayer disk, PlannedTree tree, RollbackBackups backups, Path staging) {
    this.disk = disk;
    this.tree = tree;
    this.backups = backups;
    this.staging = staging;
  }

  List<RollbackStep> build() throws IOException {
    List<TreeNode> nodes = tree.nodes();
    Deque<RollbackStep> finalModes = new ArrayDeque<>();
    for (TreeNode node : nodes) {
      Path destination = node.destination();
      if (node.type == FileType.DIRECTORY) {
        planMode(node, destination, finalModes);
      } else if (destination != null && !node.missing) {
        prepare(node, destination);
      } else if (node.path != null) {
        lostNames.merge(node.file, 1, Integer::sum);
      }
    }
    for (TreeNode node :
        sorted(nodes, each -> each.diskParent == null ? null : each.path).reversed()) {
      if (!node.stays() || node.destination() == null) {
        leave(node, requireNonNull(node.path));
      }
    }
    for (TreeNode node : sorted(nodes, TreeNode::destination)) {
      if (!node.stays() && (!node.missing || tree.holdsAnything(node))) {
        arrive(node, requireNonNull(node.destination()));
      }
    }
    steps.addAll(finalModes);
    return steps;
  }

  private static List<TreeNode> sorted(
      List<TreeNode> nodes, Function<TreeNode, @Nullable Path> place) {
    return nodes.stream()
        .filter(node -> place.apply(node) != null)
        .sorted(comparingInt(node -> requireNonNull(place.apply(node)).getNameCount()))
        .toList();
  }

  /** A directory whose names change is writable meanwhile, and gets its permissions at the end. */
  private void planMode(TreeNode node, @Nullable Path destination, Deque<RollbackStep> finalModes) {
    FileStatus status = node.file.status;
    int now = status == null ? node.file.mode : status.mode();
    boolean opened =
        !node.missing && (now & OWNER_MAY_WRITE) == 0 && (tree.isChanged(node) || !node.stays());
    int meanwhile = opened ? now | OWNER_MAY_WRITE : now;
    if (opened && node.path != null) {
      steps.add(chmod(node.path, now, meanwhile));
    }
    if (destination != null && !node.missing && node.file.mode != meanwhile) {
      finalModes.addFirst(chmod(destination, meanwhile, node.file.mode));
    }
  }

  private RollbackStep chmod(Path directory, int from, int to) {
    long time = disk.now();
    return new EditStep(
        directory,
        new FileVersion(0, time, from, List.of()),
        new FileVersion(0, time, to, List.of()));
  }

  private void prepare(TreeNode node, Path destination) throws IOException {
    PlannedFile file = node.file;
    FileStatus status = file.status;
    if (node.path == null) {
      disk.makeDirectoriesDurably(staging, FileLayer.PRIVATE_DIRECTORY);
      Path staged = staging.resolve("new-" + waiting.size());
      Path twin = stagedFiles.putIfAbsent(file, staged);
      if (twin != null) {
        disk.makeHardLink(staged, twin);
      } else if (node.type == FileType.FILE) {
        file.content.writeTo(disk, staged);
        disk.setAttributes(staged, file.mode, file.modified);
        disk.fsyncIfPresent(staged);
      } else {
        disk.makeSymbolicLink(staged, node.target);
      }
      disk.fsyncIfPresent(staging);
      waiting.put(node, staged);
    } else if (status != null
        && (file.changesContent()
            || file.mode != status.mode()
            || file.modified != status.modified())
        && edited.add(file)) {
      steps.add(edit(node, status, destination));
    }
  }

  private RollbackStep edit(TreeNode node, FileStatus status, Path destination) throws IOException {
    PlannedFile file = node.file;
    Path path = requireNonNull(file.path);
    Path name = node.diskParent == null ? destination : requireNonNull(node.path);
    Path nearby = node.diskParent == null ? FileLayer.parent(path) : nearestFixedDirectory(node);
    // The step will rely on what the file holds now, also after a loss of power.
    disk.fsyncIfPresent(path);
    ByteRanges appended = file.appended;
    ByteRanges lost = new ByteRanges();
    if (appended != null && !appended.isEmpty()) {
      lost.add(appended.first(), status.size());
      FileVersion before =
          new FileVersion(status.size(), status.modified(), status.mode(), List.of());
      return new AppendRemovalStep(
          path,
          backups.keepRanges(name, path, lost, nearby),
          appended,
          before,
          file.modified,
          file.mode,
          file.shared);
    }
    List<Piece> changes = file.content.differencesFrom(path);
    ByteRanges destroyed = file.destroyed();
    for (Piece piece : changes) {
      if (path.equals(piece.file())) {
        lost.add(piece.offset(), piece.offset() + piece.length());
      }
    }
    long end = -1;
    for (ByteRanges.ByteRange range : destroyed.list()) {
      lost.add(end >= 0 && range.from() - end < JOIN_BYTES ? end : range.from(), range.to());
      end = range.to();
    }
    Path kept = lost.isEmpty() ? null : backups.keepRanges(name, path, lost, nearby);
    long start = lost.isEmpty() ? 0 : lost.first();
    List<Piece> old =
        destroyed.list().stream()
            .map(range -> new Piece(range.from(), range.length(), kept, range.from() - start))
            .toList();
    List<Piece> planned =
        changes.stream()
            .map(
                piece ->
                    path.equals(piece.file())
                        ? new Piece(piece.at(), piece.length(), kept, piece.offset() - start)
                        : piece)
            .toList();
    return new EditStep(
        path,
        new FileVersion(status.size(), status.modified(), status.mode(), old),
        new FileVersion(file.content.length(), file.modified, file.mode, planned));
  }

  /** The deepest directory above a node that neither moves nor has one above it that moves. */
  private static Path nearestFixedDirectory(TreeNode node) {
    TreeNode fixed = requireNonNull(node.diskParent);
    for (TreeNode above = fixed; above.diskParent != null; above = above.diskParent) {
      fixed = above.stays() ? fixed : above.diskParent;
    }
    return requireNonNull(fixed.path);
  }

  private void leave(TreeNode node, Path path) throws IOException {
    FileStatus status = requireNonNull(node.file.status);
    if (node.destination() != null) {
      Path aside =
          nearestFixedDirectory(node)
              .resolve(".dogear-" + staging.getFileName() + "-" + waiting.size());
      waiting.put(node, aside);
      steps.add(move(node, path, aside));
    } else if (node.type == FileType.DIRECTORY) {
      steps.add(new DirectoryStep(path, status.mode() | OWNER_MAY_WRITE, false));
    } else if (status.links() > lostNames.getOrDefault(node.file, 0) && !node.file.isCreated()) {
      // The file lives on under another name, and a link among the kept files would count as one
      // more.
      disk.makeDirectoriesDurably(staging, FileLayer.PRIVATE_DIRECTORY);
      long any = MoveStep.ANY;
      steps.add(new MoveStep(path, staging.resolve("link-" + steps.size()), any, any, false));
    } else {
      steps.add(
          backups.keepWhole(path, status, nearestFixedDirectory(node), edited.contains(node.file)));
    }
  }

  private void arrive(TreeNode node, Path destination) {
    Path from = waiting.getOrDefault(node, node.path);
    int mode = node.missing ? DirectoryStep.DEFAULT_MODE : node.file.mode | OWNER_MAY_WRITE;
    steps.add(
        from == null ? new DirectoryStep(destination, mode, true) : move(node, from, destination));
  }

  private RollbackStep move(TreeNode node, Path from, Path to) {
    long any = MoveStep.ANY;
    boolean known = node.type == FileType.FILE && !edited.contains(node.file);
    return new MoveStep(from, to, known ? node.file.content.length() : any, any, false);
  }
}
