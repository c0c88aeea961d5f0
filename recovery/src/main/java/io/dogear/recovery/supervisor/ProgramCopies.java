package io.dogear.recovery.supervisor;

import io.dogear.base.failure.DamagedDataException;
import io.dogear.base.failure.RestartRefusedException;
import io.dogear.ckpt.runtime.MpiProgramHost;
import io.dogear.image.loader.Program;
import io.dogear.image.loader.ProgramCopy;
import io.dogear.image.loader.ProgramLoadException;
import io.dogear.recovery.control.JobFiles;
import io.dogear.store.disk.PrivateFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The copies of the program in a job directory. Each command makes one for its ranks, named by its
 * first epoch. The copy outlives a job that stops, since a rebuild may have left no other.
 */
final class ProgramCopies {
  private final Path directory;
  private final Path writtenResources;
  private final long epoch;
  private boolean launched;

  ProgramCopies(JobFiles job, long epoch) {
    this.directory = job.programCopies();
    this.writtenResources = job.writtenResources();
    this.epoch = epoch;
  }

  /** Makes this command's copy, and returns its directory. */
  Path make(Program program) throws IOException {
    PrivateFiles.remove(own());
    PrivateFiles.makeDirectories(own());
    try {
      ProgramCopy.write(program, own());
      return own();
    } catch (IOException e) {
      PrivateFiles.remove(own());
      throw e;
    }
  }

  /** Tells a program which of its resources the job has changed so far. */
  void shareWrites(Program program) {
    program
        .loader()
        .resources()
        .written()
        .shareThrough(writtenResources.resolve("supervisor").toFile());
  }

  /** The class path of an earlier command's copy that this check does not refuse, or null. */
  @Nullable String classPathThatPasses(String mainClass, Consumer<Program> check) {
    for (Path copy : earlier()) {
      try {
        String classPath = ProgramCopy.classPathOf(copy);
        try (Program program =
            Program.onClassPath(classPath, mainClass, List.of(), MpiProgramHost.INSTANCE)) {
          check.accept(program);
          return classPath;
        }
      } catch (RestartRefusedException
          | DamagedDataException
          | ProgramLoadException
          | IOException
          | UncheckedIOException _) {
        // That copy is no way out.
      }
    }
    return null;
  }

  /** Removes the earlier copies, unless the user has put them on this program's class path. */
  void launched(Program program) {
    launched = true;
    for (Path copy : earlier()) {
      if (!program.isLoadedFrom(copy)) {
        PrivateFiles.remove(copy);
      }
    }
  }

  /** Removes this command's copy if no checkpoint is waiting to be resumed with it. */
  void close(boolean finished) {
    if (finished) {
      PrivateFiles.remove(writtenResources);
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
