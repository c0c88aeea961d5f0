package io.dogear.files.tracking;

import static java.util.Objects.requireNonNull;

import io.dogear.base.failure.RestartRefusedException;
import io.dogear.files.format.FileFingerprint;
import io.dogear.files.format.FileInventory;
import io.dogear.files.format.FileStamp;
import io.dogear.files.format.FileUse;
import io.dogear.files.format.JobLocation;
import io.dogear.files.format.Relocation;
import io.dogear.files.journal.FileJournal;
import io.dogear.store.disk.FileLayer;
import io.dogear.store.disk.FileStatus;
import io.dogear.store.disk.LocalFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/** The files that a resumed rank takes over from its checkpoint, and where those files are now. */
final class InheritedFiles {
  /**
   * Where the project was before it moved. The program may still hold absolute paths into these.
   */
  final List<Path> formerDirectories = new CopyOnWriteArrayList<>();

  /** The present paths of the files that the restore may open again, by their paths at the cut. */
  private final Map<Path, Path> presentPaths = new HashMap<>();

  private final Map<Path, FileStamp> stamps = new HashMap<>();

  /** Hands one saved rank's files to the journal of a job that now runs at this location. */
  void add(FileInventory inventory, FileJournal journal, JobLocation here) throws IOException {
    boolean branch = !inventory.journal().equals(journal.history().identity());
    Relocation relocation =
        new Relocation(LocalFiles.INSTANCE, inventory.location(), here, branch).followingNewLinks();
    formerDirectories.addAll(inventory.formerDirectories());
    if (relocation.hasProjectMoved() && !inventory.declared()) {
      formerDirectories.add(requireNonNull(inventory.location()).workingDirectory());
    }
    formerDirectories.removeIf(here.workingDirectory()::equals);
    for (FileStamp stamp : inventory.stamps()) {
      Path path = relocation.of(stamp);
      if (stamp.use() == FileUse.READING_LOCALLY) {
        requireUnchanged(stamp, path);
      } else if (!(branch && inventory.declared() && path.equals(stamp.name().real()))) {
        // A declared branch depends on its source's own files only if it opens them again.
        journal.inherit(stamp, path);
      }
      if (stamp.use().isOpen() || stamp.use() == FileUse.SCRATCH) {
        presentPaths.put(stamp.name().real(), path);
        stamps.put(path, stamp);
      }
    }
  }

  Path relocate(Path then) {
    return presentPaths.getOrDefault(then, then);
  }

  /** The stamp of the file that was open at the checkpoint, and is now at this path. */
  @Nullable FileStamp stampAt(Path path) {
    return stamps.get(path);
  }

  /** The supervisor can't see an input on this host's own disk, so the rank checks that input. */
  private static void requireUnchanged(FileStamp input, Path path) throws IOException {
    FileLayer disk = LocalFiles.INSTANCE;
    FileStatus status = disk.status(path);
    FileFingerprint then = input.contents();
    if (status == null
        || !status.isFile()
        || status.size() != input.size()
        || (!then.whole() && status.modified() != input.modified())
        || !then.equals(FileFingerprint.of(disk, path, then.length(), then.whole()))) {
      throw new RestartRefusedException(
          "the input "
              + path
              + " has changed, or is not on this host; copy it here with its modification time");
    }
  }
}
