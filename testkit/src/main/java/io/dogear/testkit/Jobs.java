package io.dogear.testkit;

import io.dogear.recovery.check.Job;
import io.dogear.store.disk.PrivateFiles;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Makes the jobs of one test, each in a new directory. Closing it, which a {@link JobTest} does by
 * itself, kills their processes and removes their files.
 */
public final class Jobs implements AutoCloseable {
  private final List<Job> jobs = new ArrayList<>();
  private final Thread atExit = new Thread(this::cleanUp);

  /** Makes an instance for use without {@link JobTest}, in a try-with-resources statement. */
  public Jobs() {
    Runtime.getRuntime().addShutdownHook(atExit);
  }

  /**
   * Makes a job that has not started. It has the test's class path, assertions are enabled, and
   * type signatures are compared.
   *
   * @param ranks the number of ranks
   * @param main the program's main class
   * @param arguments the program's arguments
   */
  public synchronized Job of(int ranks, Class<?> main, String... arguments) {
    List<String> program = new ArrayList<>(List.of("-cp", classPath(main), main.getName()));
    program.addAll(List.of(arguments));
    Job job = new Job(PrivateFiles.scratchName(), ranks, program);
    try {
      PrivateFiles.makeNewDirectory(job.home());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    jobs.add(job);
    return job.watched().with("-J-ea");
  }

  private static String classPath(Class<?> main) {
    Stream<String> entries =
        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
            .filter(entry -> !entry.isEmpty())
            .map(entry -> Path.of(entry).toAbsolutePath().toString());
    return Stream.concat(entries, Stream.of(Job.classPathOf(main)))
        .distinct()
        .collect(Collectors.joining(File.pathSeparator));
  }

  private synchronized void cleanUp() {
    for (Job job : jobs) {
      job.cancel();
      job.close();
      PrivateFiles.remove(job.home());
    }
  }

  /** Kills the processes of all jobs that {@link #of} has made, and removes their files. */
  @Override
  public void close() {
    cleanUp();
    Runtime.getRuntime().removeShutdownHook(atExit);
  }
}
