package io.dogear.files.format;

import io.dogear.store.disk.FileLayer;
import java.io.IOException;
import java.nio.file.Path;

/**
 * A mark in a job directory, which says that nobody has seen some of the job's ranks end. Their
 * host may only be paused. A restart then gives the job new copies of the files that those ranks
 * may have open, so that nothing that the host writes when it wakes reaches the job's files.
 */
public final class UnreachedRanks {
  private UnreachedRanks() {}

  /** The mark's file in a job directory. */
  public static Path markIn(Path job) {
    return job.resolve("unreached-ranks");
  }

  public static void mark(FileLayer disk, Path job) throws IOException {
    disk.openToWrite(markIn(job)).close();
    disk.fsyncIfPresent(job);
  }

  public static boolean areMarked(FileLayer disk, Path job) throws IOException {
    return disk.status(markIn(job)) != null;
  }

  /** Removes the mark, once the job goes on in the new copies for good. */
  public static void forget(FileLayer disk, Path job) throws IOException {
    disk.delete(markIn(job));
  }
}
