package io.dogear.cli;

import static java.util.Objects.requireNonNull;

import io.dogear.base.failure.RestartRefusedException;
import io.dogear.cli.command.BaseCommand;
import io.dogear.cli.command.OptionTable;
import io.dogear.cli.launch.CommandWords;
import io.dogear.cli.launch.RecordedCommand;
import io.dogear.recovery.control.JobFiles;
import io.dogear.recovery.control.JobStatus;
import io.dogear.store.JobStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;

/** {@code dogear resume}. */
@Command(
    name = "resume",
    header = "Resume a job with the command that last ran it.",
    customSynopsis = "dogear resume DIR [OPTIONS]",
    description =
        "The job runs in its own working directory, wherever you type this command. A job that has"
            + " finished is not run again. The exit codes are those of 'dogear run'.",
    footer = {
      "%nExamples:",
      "  dogear resume heat.job",
      "  dogear resume heat.job --time-limit 12h --from spun-up"
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class ResumeCommand extends BaseCommand {
  @Parameters(index = "0", paramLabel = "DIR", description = "The job directory.")
  Path directory;

  @Parameters(
      index = "1..*",
      paramLabel = "OPTIONS",
      description =
          "Options of 'dogear run'. Each replaces the option of the same name in the job's recorded command.")
  List<String> overrides = new ArrayList<>();

  @Override
  public Integer call() throws IOException {
    JobStore.open(directory);
    // This refuses a directory into which another user could have written a command.
    JobFiles job = new JobFiles(JobStore.create(directory).directory());
    CommandLine dogear = Dogear.commandLine("run");
    CommandSpec run = requireNonNull(dogear.getSubcommands().get("run")).getCommandSpec();
    CommandWords given = read(run, overrides);
    if (!given.program().isEmpty()) {
      throw misuse("the job already has its program, so leave out " + given.program().getFirst());
    }
    JobStatus status = JobStatus.read(job);
    boolean startsOver = !given.without(Set.of("--fresh", "--from")).equals(given);
    if (status != null && status.state() == JobStatus.State.FINISHED && !startsOver) {
      say("the job in " + directory + " has finished. Add --fresh to run it again from zero");
      return 0;
    }
    RecordedCommand recorded = RecordedCommand.read(job);
    if (recorded == null) {
      throw new RestartRefusedException(
          directory
              + " has no recorded command. Type the job's 'dogear run' command again to resume the job");
    }
    Path work = recorded.workingDirectory();
    if (!Files.isDirectory(work)) {
      throw new RestartRefusedException(
          "the job's working directory %s is gone. Give the job's 'dogear run' command in the directory's new place"
              .formatted(work));
    }
    CommandWords words =
        read(run, recorded.words())
            .overriddenBy(run, given.options())
            .overriddenBy(run, List.of(List.of("--dir", job.directory().toString())));
    List<String> arguments = new ArrayList<>(List.of("run"));
    arguments.addAll(words.toList());
    if (!Files.isSameFile(work, Path.of(""))) {
      say("the job works in " + work);
    }
    return Dogear.execute(dogear, work, arguments);
  }

  private CommandWords read(CommandSpec run, List<String> words) {
    try {
      return CommandWords.read(run, words);
    } catch (IllegalArgumentException e) {
      throw misuse(String.valueOf(e.getMessage()));
    }
  }

  /** Leaves all words after the directory to {@code run}. */
  @Override
  protected void declare(OptionTable options) {
    spec.parser().stopAtPositional(true);
  }
}
