package io.dogear.cli.report;

import com.grack.nanojson.JsonWriter;
import io.dogear.base.failure.RestartRefusedException;
import io.dogear.recovery.control.JobFiles;
import io.dogear.recovery.control.OperatorClient;
import io.dogear.recovery.control.RequestProgress;
import io.dogear.store.CheckpointNames;
import io.dogear.store.JobStore;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code dogear checkpoint}. */
@Command(
    name = "checkpoint",
    header = "Checkpoint a running job.",
    description = {
      "The command waits for the checkpoint, and shows which ranks the checkpoint is waiting for."
          + " It exits with 0 once the checkpoint has been written and fsynced.",
      "If the job can't be saved just now, the checkpoint is declined. The command then prints the"
          + " reason and exits with 1, and the job runs on, even with --stop.%n"
    },
    footer = {
      "%nExamples:",
      "  dogear checkpoint heat.job --name before-upgrade",
      "  dogear checkpoint heat.job --stop"
    })
public final class CheckpointCommand extends ReportCommand {
  @Option(
      names = "--stop",
      description =
          "Stop the job once the checkpoint is complete. The same 'dogear run' resumes it.")
  boolean stop;

  @Option(
      names = "--name",
      paramLabel = "NAME",
      description =
          "Give the checkpoint a name that no other checkpoint of the job has. Dogear never deletes a"
              + " named checkpoint by itself.")
  @Nullable String name;

  @Override
  public Integer call() {
    try {
      name = name == null ? null : CheckpointNames.check(name);
    } catch (RestartRefusedException e) {
      throw misuse(String.valueOf(e.getMessage()));
    }
    OperatorClient operator =
        new OperatorClient(new JobFiles(JobStore.open(directory).directory()));
    ProgressLine progress =
        new ProgressLine(spec.commandLine().getErr(), isOnTerminal(), System::nanoTime);
    RequestProgress answer =
        operator.checkpoint(
            name,
            stop,
            pending ->
                progress.show(
                    (pending.number() == 0 ? "" : "checkpoint " + pending.number() + ": ")
                        + pending.text()));
    progress.clear();
    boolean committed = answer.result() == RequestProgress.Result.COMMITTED;
    if (json) {
      out().println(JsonWriter.string(answer.toJson()));
    } else if (committed) {
      out().println(answer.text());
    } else {
      say(answer.text());
    }
    return committed ? 0 : 1;
  }
}
