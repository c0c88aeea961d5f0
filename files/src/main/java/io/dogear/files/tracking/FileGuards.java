package io.dogear.files.tracking;

import io.dogear.base.failure.RestartRefusedException;
import io.dogear.files.format.FileName;
import io.dogear.files.format.RestartNotes;
import io.dogear.files.journal.FileJournal;
import io.dogear.files.journal.OpenMode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Stops a job that is about to use another job's file. A restart can't know which paths the program
 * holds, so a job that was moved, copied or branched is checked as it opens each.
 */
final class FileGuards {
  private final Path workingDirectory;
  private final Map<Path, RestartNotes.FileGuard> guarded;
  private final List<Path> formerDirectories;
  private final FileJournal journal;
  private final Consumer<RestartRefusedException> refuse;

  /** The list of former directories may still grow while the rank restores. */
  FileGuards(
      Path workingDirectory,
      RestartNotes notes,
      List<Path> formerDirectories,
      FileJournal journal,
      Consumer<RestartRefusedException> refuse) {
    this.workingDirectory = workingDirectory;
    this.guarded = notes.guarded();
    this.formerDirectories = formerDirectories;
    this.journal = journal;
    this.refuse = refuse;
  }

  /**
   * Ends the rank if {@code user.dir} is not the process's own directory. Streams and paths would
   * then take one relative name for two files, and a restart could roll back the wrong one.
   */
  void checkWorkingDirectory() {
    Path own = Path.of("/proc/self/cwd");
    try {
      if (!Files.isSameFile(workingDirectory, own)) {
        refuse.accept(
            new RestartRefusedException(
                "the property user.dir is %s, but the rank runs in %s, so a relative path could mean two files. Remove -Duser.dir, and start the job in the directory that you want"
                    .formatted(workingDirectory, own.toRealPath())));
      }
    } catch (IOException e) {
      journal.addGap("the working directory", e);
    }
  }

  /** Ends the rank if the program must not read, or not change, the file at this path. */
  void check(Path given, @Nullable FileName name, OpenMode mode) {
    boolean changes = mode != OpenMode.READ;
    RestartNotes.FileGuard guard = name == null ? null : guarded.get(name.real());
    if (name != null && guard != null && (changes || guard.stale()) && Files.exists(name.real())) {
      refuse.accept(
          new RestartRefusedException(
              "%s was written by the job in %s%s. Start this job in a directory of its own, or give the program another file"
                  .formatted(
                      name.real(),
                      guard.owner(),
                      guard.stale() ? ", and has changed since the checkpoint" : "")));
    }
    for (Path former : given.isAbsolute() ? formerDirectories : List.<Path>of()) {
      Path path = name == null ? given.normalize() : name.real();
      if (former.getParent() != null
          && path.startsWith(former)
          && !(path.startsWith(workingDirectory) && workingDirectory.startsWith(former))
          && ((changes && mode != OpenMode.APPEND)
              || journal.isOutput(workingDirectory.resolve(former.relativize(path))))) {
        refuse.accept(
            new RestartRefusedException(
                ("the program uses %s by its absolute path, but the job has moved from %s to %s, and"
                        + " that file is not its own. Run the job in the old directory, or have the program use a relative path."
                        + " If the project was moved and not copied or branched, a symbolic link from the old directory to the new one will do")
                    .formatted(path, former, workingDirectory)));
      }
    }
  }
}
