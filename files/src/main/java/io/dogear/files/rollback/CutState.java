package io.dogear.files.rollback;

import io.dogear.files.format.JournalSegment;
import io.dogear.files.rollback.PlannedTree.TreeNode;
import io.dogear.store.disk.FileLayer;
import io.dogear.store.disk.FileType;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A job's files as they were at one cut: planned from the files as they are, and the journal. */
final class CutState {
  final PlannedTree tree;
  final StampCheck check;

  /** Why the files can't be taken back. */
  final List<String> obstacles = new ArrayList<>();

  /** What the user should know if the files are taken back. */
  final List<String> notes = new ArrayList<>();

  /** The paths that segments of format 1 have changed. */
  final Set<Path> format1Paths;

  /** Whether the job has changed any file since the cut. */
  final boolean undoesAnything;

  /**
   * Plans, and changes nothing on disk.
   *
   * @param inPlace whether the files themselves are to be taken back, and not copies made of them
   * @param interrupted the segment of a rollback of format 1 that a kill has interrupted, or null
   */
  CutState(
      FileLayer disk,
      UndoLog log,
      long cut,
      CheckpointStamps stamps,
      IgnoreList ignored,
      boolean inPlace,
      @Nullable JournalSegment interrupted)
      throws IOException {
    tree = new PlannedTree(disk);
    check = new StampCheck(disk, tree, stamps, log);
    UnrecordedNames unrecorded = new UnrecordedNames(disk, tree, log);
    NameUndo names = new NameUndo(disk, tree, log, unrecorded, stamps, ignored, obstacles);
    Map<PlannedFile, Path> changed = names.undo();
    Map<PlannedFile, Path> pathsAtCut = new HashMap<>();
    for (TreeNode node : tree.nodes()) {
      Path path = node.destination();
      if (path != null && (!pathsAtCut.containsKey(node.file) || !stamps.at(path).isEmpty())) {
        pathsAtCut.put(node.file, path);
      }
    }
    for (Map.Entry<PlannedFile, Path> each : changed.entrySet()) {
      PlannedFile file = each.getKey();
      Path path = pathsAtCut.getOrDefault(file, each.getValue());
      // A rank that cut late may have used a file that another rank made early.
      LoggedEntry creation = file.creation;
      boolean stamped =
          !stamps.at(path).isEmpty()
              && (pathsAtCut.containsKey(file)
                  || (creation != null && creation.isEarly() && !log.wasRenamedEarly(path)));
      String obstacle =
          inPlace || stamped || creation == null
              ? new ContentUndo(disk, file, path, stamped ? stamps : new CheckpointStamps(), log)
                  .plan(inPlace)
              : forget(file);
      if (obstacle != null && file.status == null) {
        // The stamps say whether the checkpoint can do without the file.
        forget(file);
      } else if (obstacle != null && (inPlace || stamped)) {
        obstacles.add((file.onlyInJournal ? path : file.path) + " " + obstacle);
      }
    }
    for (TreeNode node : tree.nodes()) {
      // The journal holds all that a file had at the cut, although someone has removed the file.
      node.missing &= node.type != FileType.FILE || node.file.content.length() == 0;
    }
    notes.addAll(names.keepWhatOthersNeed());
    if (inPlace) {
      names.checkReturningFiles();
      obstacles.addAll(unrecorded.obstacles(stamps, ignored));
    }
    Format1Undo format1 = new Format1Undo(disk, tree, cut, obstacles);
    format1Paths = format1.read(log.format1, ignored);
    format1.undo(interrupted);
    undoesAnything =
        !format1Paths.isEmpty()
            || log.entries.stream().anyMatch(logged -> !logged.names().isEmpty());
    for (Path path : format1Paths) {
      check.distrust(path);
      TreeNode node = tree.find(path);
      if (node != null) {
        node.file.appended = null;
      }
    }
    for (TreeNode node : tree.nodes()) {
      TreeNode directory = node.parent;
      if (directory != null
          && directory.type != FileType.DIRECTORY
          && (!node.missing || tree.holdsAnything(node))) {
        obstacles.add(
            node.destination()
                + " can't be put back, because "
                + directory.destination()
                + " is no longer a directory");
      }
    }
  }

  private static @Nullable String forget(PlannedFile file) {
    file.content = new FileContent();
    return null;
  }
}
