package io.dogear.files.rollback;

import io.dogear.base.failure.DamagedDataException;
import io.dogear.base.failure.RestartRefusedException;
import io.dogear.files.format.AttemptHistory;
import io.dogear.files.format.FileInventory;
import io.dogear.files.format.JobLocation;
import io.dogear.files.format.JournalSegment;
import io.dogear.files.format.RestartNotes;
import io.dogear.store.disk.FileLayer;
import java.io.IOException;
import java.io.UncheckedIOException;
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
  boolean hasSegments(AttemptHistory history) throws IOException {
    return hasSegments(disk, directory, history);
  }

  static boolean hasSegments(FileLayer disk, Path directory, AttemptHistory history)
      throws IOException {
    return history.location() == null
        || disk.status(directory.resolve(JournalSegment.JOURNAL).resolve(MARKER)) != null;
  }

  /** Makes the subdirectories. A rank could not make {@code gaps} on a full disk. */
  void markSegments() throws IOException {
    Path marker = directory.resolve(JournalSegment.JOURNAL).resolve(MARKER);
    if (disk.status(marker) == null) {
      disk.makeDirectoriesDurably(directory, FileLayer.PRIVATE_DIRECTORY);
      for (String name : JournalSegment.SUBDIRECTORIES) {
        if (disk.status(directory.resolve(name)) == null) {
          disk.makeDirectory(directory.resolve(name), FileLayer.PRIVATE_DIRECTORY);
        }
      }
      disk.openToWrite(marker).close();
      disk.fsyncIfPresent(FileLayer.parent(marker));
    }
  }

  /** Finishes what was interrupted, and returns the history. */
  @Nullable AttemptHistory recover(Runnable requireJob) throws IOException {
    RollbackPlan.finishInterrupted(disk, location, requireJob);
    AttemptHistory history = history();
    if (history != null) {
      deleteUnneeded(history);
    } else {
      disk.deleteTree(RollbackPlan.workArea(directory));
    }
    return history;
  }

  /** The highest attempt number that anything here has. */
  int lastAttempt(@Nullable AttemptHistory history) throws IOException {
    int last = history == null ? 0 : history.attempt();
    for (JournalSegment segment : segments()) {
      last = Math.max(last, segment.attempt());
    }
    return last;
  }

  /** Where the rollback before an attempt prepares its files. */
  Path staging(int attempt) {
    return RollbackPlan.workArea(directory).resolve(Integer.toString(attempt));
  }

  /** Deletes what a history has no use for; everything if there is none. */
  void deleteUnneeded(@Nullable AttemptHistory history) throws IOException {
    for (String subdirectory : JournalSegment.SUBDIRECTORIES) {
      boolean any = false;
      for (Map.Entry<JournalSegment, List<Path>> each :
          JournalSegment.list(disk, directory, subdirectory).entrySet()) {
        for (Path file :
            history != null && history.isLive(each.getKey()) ? List.<Path>of() : each.getValue()) {
          disk.deleteTree(file);
          any = true;
        }
      }
      if (any) {
        disk.fsyncIfPresent(directory.resolve(subdirectory));
      }
    }
    RestartNotes.keepOnly(disk, directory, history == null ? 0 : history.attempt());
    disk.deleteTree(RollbackPlan.workArea(directory));
  }

  /** Forgets what only checkpoints before this one would need, and says whether there was any. */
  boolean prune(long oldestKeptCheckpoint) throws IOException {
    AttemptHistory history = history();
    if (history == null || segments().stream().noneMatch(s -> s.cut() < oldestKeptCheckpoint)) {
      return false;
    }
    AttemptHistory shorter = history.forgetting(oldestKeptCheckpoint);
    shorter.write(disk, directory);
    deleteUnneeded(shorter);
    return true;
  }

  /** The segments that have any file, even if that is only a gap. */
  Set<JournalSegment> segments() throws IOException {
    Set<JournalSegment> all =
        new HashSet<>(JournalSegment.list(disk, directory, JournalSegment.JOURNAL).keySet());
    all.addAll(JournalSegment.list(disk, directory, JournalSegment.GAPS).keySet());
    return all;
  }

  interface Work<T> {
    T run() throws IOException;
  }

  /** The cut of a checkpoint in this journal, or -1 if the journal is not the checkpoint's. */
  long cutOf(@Nullable AttemptHistory history, FileInventory checkpoint) throws IOException {
    if (history == null || !hasSegments(history)) {
      return -1;
    }
    long cut = history.cutOf(checkpoint);
    if (cut < 0 && history.identity().equals(checkpoint.journal())) {
      throw new RestartRefusedException(
          "the job's files have been taken back to before checkpoint "
              + checkpoint.number()
              + " or their journal no longer reaches it, so they can't be made what they were then. "
              + wayOut());
    }
    return cut;
  }

  /** Runs work on the journal, and turns damage to the journal into a refusal. */
  <T extends @Nullable Object> T refusingIfDamaged(Work<T> work) {
    try {
      return unchecked(work);
    } catch (DamagedDataException e) {
      // No other checkpoint would fare better, so this is no reason to mark a checkpoint as bad.
      throw new RestartRefusedException(
          "the journal of the job's files is damaged: " + e.getMessage() + ". " + wayOut());
    }
  }

  static <T extends @Nullable Object> T unchecked(Work<T> work) {
    try {
      return work.run();
    } catch (IOException e) {
      throw new UncheckedIOException(
          e.getClass() == IOException.class ? e.getMessage() : e.toString(), e);
    }
  }

  private String wayOut() {
    return "Put the files right yourself and move "
        + directory
        + " away, or start again with --fresh";
  }

  /** The stored history, or null if there is none. */
  @Nullable AttemptHistory history() throws IOException {
    return AttemptHistory.read(disk, directory);
  }
}
