package io.dogear.recovery.supervisor;

import io.dogear.base.failure.DamagedDataException;
import io.dogear.base.failure.RestartRefusedException;
import io.dogear.ckpt.runtime.MpiProgramHost;
import io.dogear.image.loader.Program;
import io.dogear.image.loader.ProgramCopy;
import io.dogear.image.loader.ProgramLoadException;
import io.dogear.recovery.control.EventJournal;
import io.dogear.recovery.control.JobFiles;
import io.dogear.recovery.control.ProgramInvocation;
import io.dogear.store.disk.PrivateFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The copies of the program in a job directory. Each command makes one for its ranks, named by its
 * first epoch. The copy outlives a job that stops, since a rebuild may have left no other.
 */
final class ProgramCopies {
  /** The program as all checks and ranks read it: from the copy, if that could be made. */
  final ProgramInvocation invocation;

  final Program program;

  final AcceptedChanges acceptedChanges;

  private final Path directory;
  private final Path writtenResources;
  private final long epoch;
  private boolean launched;

  /** An earlier copy that a checkpoint still needs to be compared with. */
  private @Nullable Path kept;

  /** Makes this command's copy. */
  ProgramCopies(JobSpec spec, JobFiles job, long epoch, EventJournal journal) throws IOException {
    this.directory = job.programCopies();
    this.writtenResources = job.writtenResources();
    this.acceptedChanges = new AcceptedChanges(directory.resolve("accepted-changes"));
    this.epoch = epoch;
    ProgramInvocation given = spec.invocation;
    if (copy(spec.program, journal)) {
      this.invocation =
          new ProgramInvocation(given.classPath(), spec.mainClass(), given.arguments(), own());
      this.program = invocation.locate();
      spec.program.close();
    } else {
      this.invocation = given;
      this.program = spec.program;
    }
  }

  private boolean copy(Program original, EventJournal journal) {
    try {
      PrivateFiles.remove(own());
      PrivateFiles.makeDirectories(own());
      ProgramCopy.write(original, own());
      return true;
    } catch (IOException e) {
      PrivateFiles.remove(own());
      journal.announce(
          "warning",
          "the program could not be copied into the job directory ("
              + e.getMessage()
              + "), so do not rebuild it while the job runs");
      return false;
    }
  }

  /** Tells a program which of its resources the job has changed so far. */
  void shareWrites(Program build) {
    build
        .loader()
        .resources()
        .written()
        .shareThrough(writtenResources.resolve("supervisor").toFile());
  }

  /**
   * Finds an earlier command's copy that passes a test, and keeps that copy for this command.
   *
   * @return its class path, or null
   */
  @Nullable String keepCopyThat(String mainClass, Predicate<Program> passes) {
    for (Path copy : earlier()) {
      try {
        String classPath = ProgramCopy.classPathOf(copy);
        try (Program build =
            Program.onClassPath(classPath, mainClass, List.of(), MpiProgramHost.INSTANCE)) {
          if (passes.test(build)) {
            kept = copy;
            return classPath;
          }
        }
      } catch (RestartRefusedException
          | DamagedDataException
          | ProgramLoadException
          | IOException
          | UncheckedIOException _) {
        // That copy can't resume the checkpoint either.
      }
    }
    return null;
  }

  /** Removes the earlier copies, unless the user has put them on this program's class path. */
  void launched() {
    launched = true;
    for (Path copy : earlier()) {
      if (!copy.equals(kept) && !program.isLoadedFrom(copy)) {
        PrivateFiles.remove(copy);
      }
    }
  }

  /** Removes this command's copy if no checkpoint is waiting to be resumed with it. */
  void close(boolean finished) {
    if (finished) {
      PrivateFiles.remove(writtenResources);
      acceptedChanges.forget();
      if (kept != null && !program.isLoadedFrom(kept)) {
        PrivateFiles.remove(kept);
      }
    }
    if (finished || !launched) {
      PrivateFiles.remove(own());
      boolean _ = directory.toFile().delete();
    }
  }

  private Path own() {
    return directory.resolve(Long.toString(epoch));
  }

  private List<Path> earlier() {
    return PrivateFiles.list(directory).stream()
        .filter(
            copy -> {
              String name = String.valueOf(copy.getFileName());
              return name.matches("\\d{1,18}") && Long.parseLong(name) < epoch;
            })
        .toList();
  }
}
