package io.dogear.cli;

import io.dogear.base.failure.RestartRefusedException;
import io.dogear.cli.process.Installation;
import io.dogear.files.output.RankOutput;
import io.dogear.recovery.control.JobFiles;
import io.dogear.store.disk.PrivateFiles;
import java.io.File;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Runs the heat solver from the examples by a {@code dogear run} of its own, in a scratch
 * directory.
 */
final class HeatJob implements AutoCloseable {
  /** Four sends, four receives and a wait. */
  static final int CALLS_PER_STEP = 9;

  private static final String MAIN = "io.dogear.examples.Heat";

  private final Path home = PrivateFiles.scratchName();
  private String classPath = examples();
  private final int ranks;
  private final List<String> arguments;
  private @Nullable Process running;
  private boolean closed;

  HeatJob(int ranks, int side, int steps) throws IOException {
    this.ranks = ranks;
    this.arguments = List.of(Integer.toString(side), Integer.toString(steps));
    Runtime.getRuntime().addShutdownHook(new Thread(this::close));
    PrivateFiles.makeNewDirectory(home);
  }

  private static String examples() {
    Path directory = Path.of(System.getProperty("dogear.examples", "examples"));
    for (Path file : PrivateFiles.list(directory)) {
      if (file.getFileName().toString().matches("dogear-examples-[\\d.]+(-SNAPSHOT)?\\.jar")) {
        return file.toString();
      }
    }
    throw new RestartRefusedException(
        "there is no jar of the examples in " + directory + "; start Dogear with bin/dogear");
  }

  /** Has the job load its main class from a directory, and its other classes from the jar. */
  void unpackMainClass() throws IOException {
    String name = MAIN.replace('.', '/') + ".class";
    Path classes = home.resolve("classes");
    Files.createDirectories(classes.resolve(name).getParent());
    try (FileSystem jar = FileSystems.newFileSystem(Path.of(classPath))) {
      Files.copy(jar.getPath(name), classes.resolve(name));
    }
    classPath = classes + File.pathSeparator + classPath;
  }

  JobFiles files() {
    return new JobFiles(home.resolve("job"));
  }

  /** Runs the job to its end, and returns what rank 0 printed. */
  String run(List<String> jvmOptions, List<String> options, ProcessBuilder.Redirect messages)
      throws IOException, InterruptedException {
    List<String> command = Installation.current().command(home, jvmOptions);
    command.addAll(List.of("run", "-n", "" + ranks));
    command.addAll(List.of("--dir", files().directory().toString(), "--every", "never"));
    // In a Slurm allocation the default is srun, whose other hosts don't see this directory.
    command.addAll(List.of("--launcher", "local"));
    // Unlike a pipe, the file does not repeat what was printed between a checkpoint and a kill.
    command.addAll(List.of("--output", home.toString()));
    command.addAll(options);
    command.addAll(List.of("-cp", classPath, MAIN));
    command.addAll(arguments);
    Process process =
        start(
            new ProcessBuilder(command)
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .redirectError(messages));
    process.getOutputStream().close();

    if (process.waitFor() != 0) {
      throw new RestartRefusedException(
          "the heat solver's job ended with code " + process.exitValue());
    }
    return Files.readString(new RankOutput(home, 0).out()).strip();
  }

  private synchronized Process start(ProcessBuilder builder) throws IOException {
    if (closed) {
      throw new RestartRefusedException("interrupted");
    }
    running = builder.start();
    return running;
  }

  @Override
  public synchronized void close() {
    closed = true;
    if (running != null) {
      running.destroyForcibly().onExit().join();
    }
    PrivateFiles.remove(home);
  }
}
