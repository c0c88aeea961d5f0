package io.dogear.files.rollback;

import io.dogear.files.format.FileUse;
import io.dogear.files.format.JournalEntry;
import io.dogear.files.format.JournalEntry.Burst;
import io.dogear.files.format.JournalSegment;
import io.dogear.files.rollback.PlannedTree.TreeNode;
import io.dogear.store.disk.FileLayer;
import io.dogear.store.disk.FileStatus;
import io.dogear.store.disk.FileType;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Finds the files that the job may have made in a {@link Burst} whose entries a host took with it
 * as it went down. The job can't show such a file to be its own, and must not go on beside the file
 * either, so the restart is refused.
 */
final class UnrecordedNames {
  /** How long after a burst's end its last file may have been made. */
  private static final long IN_FLIGHT_NANOS = 2_000_000_000;

  private final FileLayer disk;
  private final PlannedTree tree;

  /** The bursts after which their segments have no entry to show that none is missing. */
  private final Set<LoggedEntry> unfinished = new HashSet<>();

  private final Set<TreeNode> directories = new HashSet<>();
  private long from = Long.MAX_VALUE;
  private long to;

  /** For a tree in which nothing has been undone yet. */
  UnrecordedNames(FileLayer disk, PlannedTree tree, UndoLog log) throws IOException {
    this.disk = disk;
    this.tree = tree;
    Map<JournalSegment, Long> lastAdded = new HashMap<>();
    for (LoggedEntry logged : log.entries.reversed()) {
      JournalSegment segment = logged.origin().segment();
      // A cell is rewritten, so its time says nothing about the entries after it.
      if (logged.origin().complete()
          || logged.entry() instanceof JournalEntry.Progress
          || logged.entry() instanceof JournalEntry.Truncated) {
        continue;
      }
      long last = lastAdded.computeIfAbsent(segment, _ -> logged.time());
      if (logged.entry() instanceof Burst burst && burst.until() >= last) {
        unfinished.add(logged);
        from = Math.min(from, logged.earliestDate() - (burst.time() - burst.until() + Burst.NANOS));
        to = Math.max(to, burst.until() + IN_FLIGHT_NANOS);
        beforeUndoing(logged);
      }
    }
  }

  /** Notes the directory that an entry speaks of, since later entries may have renamed it. */
  void beforeUndoing(LoggedEntry logged) throws IOException {
    if (logged.entry() instanceof Burst burst && unfinished.contains(logged)) {
      add(tree.existing(FileLayer.parent(logged.origin().relocation().entry(burst.name()))));
    } else if (logged.entry() instanceof JournalEntry.Created created
        && created.type() == FileType.DIRECTORY
        && created.time() >= from) {
      add(tree.existing(logged.paths().getFirst()));
    }
  }

  private void add(@Nullable TreeNode directory) throws IOException {
    if (directory != null
        && directory.path != null
        && directory.type == FileType.DIRECTORY
        && directories.add(directory)) {
      for (String name : disk.list(directory.path)) {
        var _ = tree.child(directory, name);
      }
    }
  }

  /** Once all entries have been undone: one line for each directory that holds such files. */
  List<String> obstacles(CheckpointStamps stamps, IgnoreList ignored) throws IOException {
    Map<Path, List<String>> found = new TreeMap<>();
    for (TreeNode node : unfinished.isEmpty() ? List.<TreeNode>of() : tree.nodes()) {
      Path destination = node.destination();
      if (destination != null
          && node.path != null
          && (node.diskParent == null || directories.contains(node.diskParent) || !node.stays())
          && (!node.file.isCreated() || (node.type == FileType.FILE && node.file.entries.isEmpty()))
          && stamps.use(destination) == FileUse.REMOVED
          && !ignored.covers(destination)
          && !holdsJournal(destination)
          && wasMadeInBurst(node, node.path)) {
        Path named = node.diskParent == null ? destination : node.path;
        found
            .computeIfAbsent(FileLayer.parent(named), _ -> new ArrayList<>())
            .add(String.valueOf(named.getFileName()));
      }
    }
    List<String> lines = new ArrayList<>();
    found.forEach(
        (directory, names) ->
            lines.add(
                ("the host went down while the job was making files in %s, and Dogear can't tell"
                        + " whether the job made %s there, between %s and %s (remove what is the job's)")
                    .formatted(
                        directory, RestartFindings.abbreviate(names, ", "), date(from), date(to))));
    return lines;
  }

  private boolean holdsJournal(Path path) {
    return unfinished.stream()
        .anyMatch(burst -> burst.origin().segment().directory().startsWith(path));
  }

  private boolean wasMadeInBurst(TreeNode node, Path path) throws IOException {
    FileStatus status = node.file.status;
    long born = disk.birthTime(path);
    // In a copy of the project, and in a copy that the journal keeps of a removed file, only the
    // modification times are the old ones.
    return status != null
        && status.modified() >= from
        && born >= from
        && (born <= to || node.diskParent == null || disk.birthTime(FileLayer.parent(path)) > to);
  }

  private static Instant date(long nanos) {
    return Instant.ofEpochMilli(nanos / 1_000_000);
  }
}
