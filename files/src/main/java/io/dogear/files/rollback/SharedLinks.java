package io.dogear.files.rollback;

import static java.util.Objects.requireNonNull;

import io.dogear.files.format.FileStamp;
import io.dogear.files.rollback.PlannedTree.TreeNode;
import io.dogear.store.disk.FileLayer;
import io.dogear.store.disk.FileStatus;
import io.dogear.store.disk.FileType;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Spares the names that a file has gained since the checkpoint, as {@code cp -al} makes them.
 *
 * @param keptDirectories where the journal's own links are, which do not count
 */
record SharedLinks(
    FileLayer disk, CheckpointStamps stamps, IgnoreList ignored, List<Path> keptDirectories) {
  /** A copied job may later write to an input, so an input up to this size is copied too. */
  private static final long MAX_INPUT_BYTES = 16 << 20;

  /**
   * Plans a copy of each such file that the rollback or the job will write to.
   *
   * @param copied whether the job is a copy of another, so that any output may be the original's
   */
  void replaceByCopies(PlannedTree tree, boolean copied) throws IOException {
    Map<PlannedFile, List<TreeNode>> names = new LinkedHashMap<>();
    for (TreeNode node : tree.nodes()) {
      if (node.type == FileType.FILE && node.file.status != null && node.file.status.links() > 1) {
        names.computeIfAbsent(node.file, _ -> new ArrayList<>()).add(node);
      }
    }
    for (Map.Entry<PlannedFile, List<TreeNode>> each : names.entrySet()) {
      PlannedFile file = each.getKey();
      int links = requireNonNull(file.status).links();
      int linksThen = file.linksThen;
      boolean written = file.changesContent();
      for (TreeNode node : each.getValue()) {
        Path path = node.destination();
        links -= path == null ? 1 : 0;
        for (FileStamp stamp :
            path == null || ignored.covers(path) ? List.<FileStamp>of() : stamps.stampsAt(path)) {
          linksThen = Math.max(linksThen, stamp.links());
          written |= copied && stamp.size() <= MAX_INPUT_BYTES;
          written |=
              stamp.use().isOutput() && (copied || stamp.use().isOpen() || stamp.use().appends());
        }
      }
      if (written
          && linksThen > 0
          && links > linksThen
          && links - strayLinks(file, each.getValue()) > linksThen) {
        tree.replaceByCopy(each.getValue());
      }
    }
  }

  /** Counts the links that a rank made to keep a file, and was killed before it could journal. */
  private int strayLinks(PlannedFile file, List<TreeNode> known) throws IOException {
    int stray = 0;
    for (Path directory : keptDirectories) {
      for (String name : disk.list(directory)) {
        Path kept = directory.resolve(name);
        FileStatus status = disk.status(kept);
        if (status != null
            && status.isSameFile(requireNonNull(file.status))
            && known.stream().noneMatch(node -> kept.equals(node.path))) {
          stray++;
        }
      }
    }
    return stray;
  }
}
