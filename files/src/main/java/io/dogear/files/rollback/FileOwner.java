package io.dogear.files.rollback;

import io.dogear.base.failure.DamagedDataException;
import io.dogear.files.format.AttemptHistory;
import io.dogear.files.format.JobLocation;
import io.dogear.store.disk.FileLayer;
import io.dogear.store.disk.FileStatus;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Path;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Another job that still exists and whose files a restart could reach: the original of a copied job
 * directory, or the job that took the checkpoint that {@code --from} names.
 *
 * @param running whether that job is running now
 * @param elsewhere whether that job has another working directory
 */
record FileOwner(Path jobDirectory, boolean running, boolean elsewhere) {
  /** The job that was at a location, if that is another job now and still has this journal. */
  static @Nullable FileOwner at(
      FileLayer disk,
      @Nullable JobLocation then,
      String identity,
      JobLocation now,
      Predicate<Path> isRunning)
      throws IOException {
    AttemptHistory other = then == null ? null : historyOfOther(disk, then.journal(), now);
    return then == null || other == null || !other.identity().equals(identity)
        ? null
        : new FileOwner(
            then.jobDirectory(),
            isRunning.test(then.jobDirectory()),
            !then.workingDirectory().equals(now.workingDirectory()));
  }

  static @Nullable AttemptHistory historyOfOther(FileLayer disk, Path journal, JobLocation own)
      throws IOException {
    try {
      FileStatus other = disk.targetStatus(journal);
      FileStatus ours = disk.targetStatus(own.journal());
      return other == null || (ours != null && other.isSameFile(ours))
          ? null
          : AttemptHistory.read(disk, journal);
    } catch (DamagedDataException | AccessDeniedException e) {
      return null;
    }
  }

  /** Format 1 does not say where a job ran, but its original lies above the original's files. */
  static @Nullable Path originalOfFormat1(
      FileLayer disk, Path file, String identity, JobLocation now) throws IOException {
    Path inside = now.workingDirectory().relativize(now.journal());
    for (Path above = file.getParent(); above != null; above = above.getParent()) {
      AttemptHistory other = historyOfOther(disk, above.resolve(inside).normalize(), now);
      if (other != null && other.identity().equals(identity)) {
        return above;
      }
    }
    return null;
  }

  String claim(Path file) {
    return file + " belongs to the job in " + jobDirectory + (running ? ", which is running" : "");
  }
}
