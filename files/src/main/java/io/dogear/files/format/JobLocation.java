package io.dogear.files.format;

import io.dogear.store.disk.FileLayer;
import io.dogear.store.disk.FileStatus;
import io.dogear.store.disk.LocalFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/**
 * Where a job runs. Both paths are real and absolute.
 *
 * @param journal the directory of the job's file journal, which is inside the job directory
 */
public record JobLocation(Path workingDirectory, Path journal) {
  /** The location of a job that this process runs. */
  public static JobLocation here(Path journal) throws IOException {
    FileLayer disk = LocalFiles.INSTANCE;
    Path given = FileLayer.parent(journal.toAbsolutePath());
    FileStatus job = disk.targetStatus(given);
    FileStatus resolved = disk.targetStatus(disk.realPath(given));
    // A path through /proc/PID/root leads into another mount namespace, and its real path does not.
    Path directory =
        job == null || (resolved != null && job.isSameFile(resolved))
            ? disk.realPath(given)
            : given;
    return new JobLocation(
        disk.realPath(Path.of("").toAbsolutePath()), directory.resolve(journal.getFileName()));
  }

  static JobLocation read(FileRecord row, int index) {
    return new JobLocation(row.path(index), row.path(index + 1));
  }

  /** The texts of a row that has one other text, and then this location. */
  List<String> textsAfter(String first) {
    return List.of(first, workingDirectory.toString(), journal.toString());
  }

  /** Where the job is now that its journal is here. A job inside its project takes that along. */
  public JobLocation movedWith(Path newJournal) {
    boolean along =
        journal.startsWith(workingDirectory)
            && newJournal.endsWith(workingDirectory.relativize(journal));
    return new JobLocation(
        along
            ? newJournal.resolve(journal.relativize(workingDirectory)).normalize()
            : workingDirectory,
        newJournal);
  }

  public Path jobDirectory() {
    return FileLayer.parent(journal);
  }
}
