package io.dogear.files.tracking;

import io.dogear.files.jdk.QuickStatus;
import io.dogear.store.disk.FileStatus;
import io.dogear.store.disk.LocalFiles;
import java.nio.file.Path;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Tells whether a path leads to a directory with no symbolic link on the way.
 *
 * <p>Finding out takes a system call for each name in the path, so a positive answer is reused for
 * a moment. Only the removal or renaming of a directory can make that answer wrong. A rank that has
 * done either therefore waits for as long, and so no rank that hears of it has an old answer.
 */
final class PlainDirectories {
  private static final long REUSE_NANOS = 200_000;

  private final Path workingDirectory;
  private final RecentPaths answers = new RecentPaths(REUSE_NANOS);

  PlainDirectories(Path workingDirectory) {
    this.workingDirectory = workingDirectory;
  }

  /** For a path without {@code .} or {@code ..}. Null stands for the working directory. */
  boolean isPlain(@Nullable Path directory) {
    return directory == null || isPlain(directory, answers.present());
  }

  private boolean isPlain(@Nullable Path directory, Set<Path> plain) {
    if (directory == null
        || plain.contains(directory)
        || directory.equals(workingDirectory)
        || directory.getNameCount() == 0) {
      return true;
    }
    FileStatus status = QuickStatus.of(directory);
    if (status == null || !status.isDirectory() || !isPlain(directory.getParent(), plain)) {
      return false;
    }
    plain.add(directory);
    return true;
  }

  /** Returns once no rank reuses an answer from before this time of the monotonic clock. */
  static void awaitNewAnswers(long changedAt) {
    LocalFiles.INSTANCE.sleepUntil(changedAt + REUSE_NANOS);
  }
}
