package io.dogear.recovery.check;

import io.dogear.cli.process.Installation;
import io.dogear.cli.process.ParentWatchdog;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Starts the {@code dogear} processes of one {@link Job}, and kills those that are left. */
final class CommandLauncher {
  /** Gives the words that stand for {@code dogear}. */
  interface Command {
    List<String> words(Path temporary) throws IOException;
  }

  /** The temporary directory of the commands' JVMs. */
  final Path temporary;

  Path workingDirectory;
  ProcessBuilder.Redirect input = ProcessBuilder.Redirect.PIPE;
  Command command = CommandLauncher::tiedToThisProcess;

  private final Job job;
  private final List<Run> runs = new CopyOnWriteArrayList<>();

  CommandLauncher(Job job, Path home) {
    this.job = job;
    this.temporary = home.resolve("tmp");
    this.workingDirectory = home;
  }

  private static List<String> tiedToThisProcess(Path temporary) throws IOException {
    return Installation.current().command(temporary, List.of(ParentWatchdog.option()));
  }

  Run start(List<String> arguments) {
    try {
      List<String> words = new ArrayList<>(Installation.current().prefix());
      words.addAll(command.words(Files.createDirectories(temporary)));
      words.addAll(arguments);
      return start(new ProcessBuilder(words).redirectInput(input));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  Run start(ProcessBuilder builder) throws IOException {
    Run run = new Run(builder.directory(workingDirectory.toFile()), job);
    runs.add(run);
    return run;
  }

  void destroyAll() {
    runs.forEach(Run::destroy);
  }
}
