package io.dogear.recovery.control;

import io.dogear.files.format.UnreachedRanks;
import io.dogear.store.disk.RetryingFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Where things are in a job directory, beside the store's own. */
public record JobFiles(Path directory) {
  /** Whether both paths lead to one directory, and not to a copy of it. */
  public boolean isSameAs(JobFiles other) {
    try {
      return Files.isSameFile(directory, other.directory);
    } catch (IOException gone) {
      return false;
    }
  }

  /** The paths that a job may overwrite or delete. */
  public List<Path> layout() {
    return List.of(
        status().file(),
        unfinished().file(),
        command().file(),
        localFiles().file(),
        journal(),
        hookLog(),
        requests(),
        attempts(),
        programCopies(),
        fileJournals(),
        UnreachedRanks.markIn(directory));
  }

  public ControlFile status() {
    return new ControlFile(directory.resolve("status"));
  }

  /** Names the command that has begun here and has not come to its own end. */
  public ControlFile unfinished() {
    return new ControlFile(directory.resolve("unfinished"));
  }

  /** The last command that the job has accepted, for {@code dogear resume}. */
  public ControlFile command() {
    return new ControlFile(directory.resolve("dogear-command"));
  }

  /** Holds the {@link LocalFilesRecord} of a job that has used {@code --local-dir}. */
  public ControlFile localFiles() {
    return new ControlFile(directory.resolve("local-files"));
  }

  /** One JSON object a line, for each event. */
  public Path journal() {
    return directory.resolve("journal.jsonl");
  }

  /** What the command of {@code --on-event} has printed. */
  public Path hookLog() {
    return directory.resolve("on-event.log");
  }

  /** Holds a control file for each {@link OperatorRequest}. */
  public Path requests() {
    return directory.resolve("requests");
  }

  /** Holds the {@link AttemptFiles} of the attempt that is running. */
  public Path attempts() {
    return directory.resolve("attempts");
  }

  /** Holds the copies of the class path that the ranks load from. */
  public Path programCopies() {
    return directory.resolve("program-copies");
  }

  /** The lists of the names in class-path directories that the job has changed. */
  public Path writtenResources() {
    return programCopies().resolve("written");
  }

  /** What the ranks record about the program's own files. */
  public Path fileJournals() {
    return directory.resolve("files");
  }

  /** Notes for the next restart that ranks which nobody has seen end may only be paused. */
  public void markUnreachedRanks() {
    try {
      UnreachedRanks.mark(RetryingFiles.INSTANCE, directory);
    } catch (IOException e) {
      // The ranks' own fence still holds.
    }
  }
}
