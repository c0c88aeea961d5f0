package io.dogear.store;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Finds the checkpoint that a user has named on the command line. */
public final class CheckpointLocator {
  private CheckpointLocator() {}

  /**
   * The checkpoint to report on: one of a job's by its number or name, else the job's newest, or
   * the one whose own directory this is.
   */
  public static Checkpoint choose(Path directory, @Nullable String idOrName) {
    if (idOrName != null) {
      return JobStore.open(directory).find(idOrName).open();
    }
    return JobStore.isCheckpointDirectory(directory)
        ? Checkpoint.open(directory)
        : JobStore.open(directory).newest();
  }

  /**
   * The checkpoint that a user means by a number or a name in a job, a checkpoint's directory,
   * another job's directory (its newest), or {@code JOBDIR:NUMBER} or {@code JOBDIR:NAME}.
   *
   * @throws RestartRefusedException if there is none
   */
  public static Checkpoint locate(JobStore store, String reference) {
    if (JobStore.match(store.list(), reference) == null && !reference.isEmpty()) {
      Path path = Path.of(reference);
      if (JobStore.isJobDirectory(path)) {
        return JobStore.open(path).newestInJobDirectory();
      }
      if (JobStore.isCheckpointDirectory(path)) {
        return Checkpoint.open(path);
      }
      int split = Math.max(reference.lastIndexOf(':'), reference.lastIndexOf('/'));
      if (split > 0 && JobStore.isJobDirectory(Path.of(reference.substring(0, split)))) {
        JobStore other = JobStore.open(Path.of(reference.substring(0, split)));
        return other.find(reference.substring(split + 1)).open();
      }
    }
    return store.find(reference).open();
  }
}
