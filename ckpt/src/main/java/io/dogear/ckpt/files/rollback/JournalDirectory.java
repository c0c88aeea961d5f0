package io.dogear.ckpt.files.rollback;

import io.dogear.ckpt.files.disk.FileLayer;
import io.dogear.ckpt.files.format.History;
import io.dogear.ckpt.files.format.JobLocation;
import io.dogear.ckpt.files.format.RestartNotes;
import io.dogear.ckpt.files.format.Segment;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Keeps the directory of a job's file journal in order: what must be there, and what may go. */
final class JournalDirectory {
  /** Tells a journal that has no segments from one that has lost them. */
  private static final String MARKER = "present";

  private final FileLayer disk;
  private final JobLocation location;
  private final Path directory;

  JournalDirectory(FileLayer disk, JobLocation location) {
    this.disk = disk;
    this.location = location;
    this.directory = location.journal();
  }

  /** Whether the segments that a history speaks of are still here. */
  boolean hasSegments(History history) throws IOException {
    return hasSegments(disk, directory, history);
  }

  static boolean hasSegments(FileLayer disk, Path directory, History history) throws IOException {
    return history.location() == null
        || disk.status(directory.resolve(Segment.JOURNAL).resolve(MARKER)) != null;
  }

  /** Makes the subdirectories. A rank could not make {@code gaps} on a full disk. */
  void markSegments() throws IOException {
    Path marker = directory.resolve(Segment.JOURNAL).resolve(MARKER);
    if (disk.status(marker) == null) {
      disk.makeDirectories(directory, FileLayer.PRIVATE_DIRECTORY);
      for (String name : List.of(Segment.JOURNAL, Segment.GAPS)) {
        if (disk.status(directory.resolve(name)) == null) {
          disk.makeDirectory(directory.resolve(name), FileLayer.PRIVATE_DIRECTORY);
        }
      }
      disk.openToWrite(marker).close();
      disk.force(FileLayer.parent(marker));
    }
  }

  /** Finishes what was interrupted, and returns the history. */
  @Nullable History recover() throws IOException {
    RollbackPlan.finishInterrupted(disk, location);
    History history = History.read(disk, directory);
    if (history != null) {
      deleteUnneeded(history);
    } else {
      disk.deleteTree(RollbackPlan.workArea(directory));
    }
    return history;
  }

  /** The highest attempt number that anything here has. */
  int lastAttempt(@Nullable History history) throws IOException {
    int last = history == null ? 0 : history.attempt();
    for (Segment segment : segments()) {
      last = Math.max(last, segment.attempt());
    }
    return last;
  }

  /** Where the rollback before an attempt prepares its files. */
  Path staging(int attempt) {
    return RollbackPlan.workArea(directory).resolve(Integer.toString(attempt));
  }

  /** Deletes what a history has no use for; everything if there is none. */
  void deleteUnneeded(@Nullable History history) throws IOException {
    for (String subdirectory : List.of(Segment.JOURNAL, Segment.GAPS)) {
      boolean any = false;
      for (Map.Entry<Segment, List<Path>> each :
          Segment.list(disk, directory, subdirectory).entrySet()) {
        for (Path file :
            history != null && history.isLive(each.getKey()) ? List.<Path>of() : each.getValue()) {
          disk.deleteTree(file);
          any = true;
        }
      }
      if (any) {
        disk.force(directory.resolve(subdirectory));
      }
    }
    RestartNotes.keepOnly(disk, directory, history == null ? 0 : history.attempt());
    disk.deleteTree(RollbackPlan.workArea(directory));
  }

  /** Forgets what only checkpoints before this one would need, and says whether there was any. */
  boolean prune(long oldestKeptCheckpoint) throws IOException {
    History history = History.read(disk, directory);
    if (history == null || segments().stream().noneMatch(s -> s.cut() < oldestKeptCheckpoint)) {
      return false;
    }
    History shorter = history.forgetting(oldestKeptCheckpoint);
    shorter.write(disk, directory);
    deleteUnneeded(shorter);
    return true;
  }

  /** The segments that have any file, even if that is only a gap. */
  Set<Segment> segments() throws IOException {
    Set<Segment> all = new HashSet<>(Segment.list(disk, directory, Segment.JOURNAL).keySet());
    all.addAll(Segment.list(disk, directory, Segment.GAPS).keySet());
    return all;
  }
}
