package io.dogear.files.rollback;

import static java.util.Comparator.comparingLong;
import static java.util.Objects.requireNonNull;

import io.dogear.files.format.FileUse;
import io.dogear.files.format.JournalEntry;
import io.dogear.files.format.UnreachedRanks;
import io.dogear.files.rollback.PlannedTree.TreeNode;
import io.dogear.store.disk.FileLayer;
import io.dogear.store.disk.FileStatus;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Moves the job out of the files that {@link UnreachedRanks} may still have open or mapped. A file
 * that the job only appends to stays, because other jobs may have it open too. So does another
 * user's file, because its copy would no longer be that user's.
 */
record AbandonedInodes(FileLayer disk, CheckpointStamps stamps, IgnoreList ignored) {
  /** The restart waits for the copies, and the old files are kept, so there is a limit. */
  private static final long MAX_BYTES = 1L << 30;

  /** Plans a copy of each such file, the smallest first, for as long as there is room. */
  void replaceByCopies(PlannedTree tree, Path journal) throws IOException {
    int owner = requireNonNull(disk.targetStatus(FileLayer.parent(journal))).owner();
    List<TreeNode> exposed = new ArrayList<>(tree.nodes());
    exposed.removeIf(node -> !isExposed(node, owner));
    exposed.sort(comparingLong(node -> node.file.content.length()));
    long copied = 0;
    for (TreeNode node : exposed) {
      copied += node.file.content.length();
      Path place = node.path == null ? journal : node.path;
      if (copied > MAX_BYTES
          || copied > Math.min(disk.freeBytes(journal), disk.freeBytes(place)) / 4) {
        break;
      }
      tree.replaceByCopy(List.of(node));
    }
  }

  private boolean isExposed(TreeNode node, int owner) {
    FileStatus status = node.file.status;
    Path path = node.destination();
    return path != null
        && status != null
        && status.isFile()
        && status.links() == 1
        && status.owner() == owner
        && !node.file.shared
        && !ignored.covers(path)
        && (stamps.use(path) == FileUse.WRITING
            || node.file.entries.stream()
                .anyMatch(
                    logged -> logged.entry() instanceof JournalEntry.Opened o && !o.appends()));
  }
}
