package io.dogear.cli.report;

import com.grack.nanojson.JsonWriter;
import io.dogear.base.failure.RestartRefusedException;
import io.dogear.recovery.control.JobFiles;
import io.dogear.recovery.control.OperatorClient;
import io.dogear.recovery.control.RequestProgress;
import io.dogear.store.CheckpointNames;
import io.dogear.store.JobStore;
import java.io.Console;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code dogear checkpoint}. */
@Command(
    name = "checkpoint",
    header = "Checkpoint a running job.",
    description = "Waits, and exits with 0 only once the checkpoint is durable.",
    footer = {
      "%nExamples:",
      "  dogear checkpoint heat.job --name before-upgrade",
      "  dogear checkpoint heat.job --stop"
    })
public final class CheckpointCommand extends ReportCommand {
  private static final String CLEAR_LINE = "\r\033[K";

  @Option(names = "--stop", description = "Stop the job there, if the checkpoint commits.")
  boolean stop;

  @Option(names = "--name", paramLabel = "NAME", description = "Name it. It is then never pruned.")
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
    RequestProgress answer =
        operator.checkpoint(
            name,
            stop,
            pending -> showProgress("checkpoint " + pending.number() + ": " + pending.text()));
    showProgress("");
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

  @SuppressWarnings("SystemConsoleNull") // In JDK 25 it is null again without a terminal.
  private void showProgress(String text) {
    Console console = System.console();
    if (console != null && console.isTerminal()) {
      spec.commandLine().getErr().append(CLEAR_LINE).append(text).flush();
    }
  }
}
