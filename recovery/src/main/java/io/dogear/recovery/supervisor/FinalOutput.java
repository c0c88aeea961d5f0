package io.dogear.recovery.supervisor;

import io.dogear.files.output.RankOutput;
import io.dogear.store.disk.FileStatus;
import io.dogear.store.disk.FileType;
import io.dogear.store.disk.RetryingFiles;
import java.io.FileDescriptor;
import java.io.IOException;
import java.io.SyncFailedException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Makes what a finished job has printed durable. That must come before the job's end is recorded,
 * because the next run deletes the checkpoints of a finished job.
 */
final class FinalOutput {
  /** Makes one file or directory durable. */
  interface Fsync {
    void accept(Path path) throws IOException;
  }

  private FinalOutput() {}

  /**
   * Fsyncs the output. Returns Finished, or Lost if that fails.
   *
   * @param folder the folder of {@code --output}, or null if the ranks print to our own streams
   */
  static AttemptOutcome fsync(@Nullable Path folder, int ranks, Fsync fsync) {
    if (folder == null) {
      fsyncOwnStreams();
      return new AttemptOutcome.Finished();
    }
    for (int rank = 0; rank < ranks; rank++) {
      RankOutput output = new RankOutput(folder, rank);
      for (Path file : List.of(output.out(), output.err())) {
        if (fsync(file, fsync) instanceof AttemptOutcome.Lost lost) {
          return lost;
        }
      }
    }
    return fsync(folder, fsync);
  }

  private static AttemptOutcome fsync(Path path, Fsync fsync) {
    try {
      FileStatus status = RetryingFiles.UNCACHED.targetStatus(path);
      // The user may have removed the file, or linked it to a device.
      if (status != null && status.type() != FileType.SPECIAL) {
        fsync.accept(path);
      }
    } catch (IOException e) {
      // EINVAL says that this file system has no fsync, and not that anything was lost.
      if (!"Invalid argument".equals(e.getMessage())) {
        return new AttemptOutcome.Lost(
            RestartPolicy.FAILED,
            "the ranks finished, but " + path + " did not reach its disk: " + e);
      }
    }
    return new AttemptOutcome.Finished();
  }

  /** A batch system or a shell may have redirected them to files. */
  private static void fsyncOwnStreams() {
    for (FileDescriptor stream : List.of(FileDescriptor.out, FileDescriptor.err)) {
      try {
        stream.sync();
      } catch (SyncFailedException e) {
        // It is a terminal or a pipe.
      }
    }
  }
}
