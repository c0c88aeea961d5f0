package io.dogear.cli.report;

import com.grack.nanojson.JsonWriter;
import io.dogear.store.JobStore;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.concurrent.locks.LockSupport;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code dogear status}. */
@Command(
    name = "status",
    header = "Show what a job and each of its ranks are doing.",
    description = {
      "For the job, the command shows how much work a failure would lose, when the next checkpoint"
          + " is due, and why the last checkpoint was declined, if it was. For each rank, it shows"
          + " the source line, and the call, peer and tag that the rank is waiting for.",
      "The command works from any host that sees the job directory, also after the job has ended.%n"
    },
    footer = {
      "%nExamples:",
      "  dogear status heat.job",
      "  dogear status heat.job --watch",
      "  dogear status heat.job --prometheus > heat.prom"
    })
public final class StatusCommand extends ReportCommand {
  private static final long REFRESH_NANOS = 1_000_000_000;
  private static final String CLEAR_SCREEN = "\033[H\033[2J";

  /** More would scroll the job's own lines off most screens. */
  private static final int RANKS_ON_SCREEN = 32;

  @Option(names = "--prometheus", description = "Answer in Prometheus' text format.")
  boolean prometheus;

  @Option(
      names = {"-w", "--watch"},
      description =
          "Show the status again every second, until the job ends or you press Ctrl-C. With --json,"
              + " each status is one line.")
  boolean watch;

  @Override
  public Integer call() {
    if (prometheus && (json || watch)) {
      throw misuse("give either " + (json ? "--json" : "--watch") + " or --prometheus");
    }
    JobOverview overview = JobOverview.of(JobStore.open(directory));
    if (watch) {
      watch(overview);
    } else if (json) {
      print(StatusJson.of(overview));
    } else if (prometheus) {
      PrometheusMetrics.print(overview, out());
    } else {
      StatusText.print(overview, out(), Integer.MAX_VALUE);
    }
    return 0;
  }

  private void watch(JobOverview first) {
    for (JobOverview overview = first; ; overview = JobOverview.of(JobStore.open(directory))) {
      out().print(json ? JsonWriter.string(StatusJson.of(overview)) + "\n" : screen(overview));
      // This flushes, and sees a reader that has gone away.
      if (out().checkError() || overview.state().isOver()) {
        return;
      }
      LockSupport.parkNanos(REFRESH_NANOS);
    }
  }

  private static String screen(JobOverview overview) {
    StringWriter text = new StringWriter();
    boolean terminal = isOnTerminal();
    StatusText.print(
        overview, new PrintWriter(text), terminal ? RANKS_ON_SCREEN : Integer.MAX_VALUE);
    return terminal ? CLEAR_SCREEN + text : text + "\n";
  }
}
