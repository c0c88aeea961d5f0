package io.dogear.cli.report;

import io.dogear.store.JobStore;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code dogear status}. */
@Command(
    name = "status",
    header = "Show what a job and each of its ranks are doing.",
    footer = {
      "%nExamples:",
      "  dogear status heat.job",
      "  dogear status heat.job --prometheus > heat.prom"
    })
public final class StatusCommand extends ReportCommand {
  @Option(names = "--prometheus", description = "Answer in Prometheus' text format.")
  boolean prometheus;

  @Override
  public Integer call() {
    if (json && prometheus) {
      throw misuse("give either --json or --prometheus");
    }
    JobOverview overview = JobOverview.of(JobStore.open(directory));
    if (json) {
      print(overview.toJson());
    } else if (prometheus) {
      PrometheusMetrics.print(overview, out());
    } else {
      overview.print(out());
    }
    return 0;
  }
}
