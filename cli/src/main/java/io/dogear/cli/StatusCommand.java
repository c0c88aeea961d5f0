package io.dogear.cli;

import com.grack.nanojson.JsonWriter;
import io.dogear.store.JobStore;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code dogear status}. */
@Command(
    name = "status",
    header = "Show what a job and each of its ranks are doing.",
    footer = {
      "%nExamples:",
      "  dogear status heat.job",
      "  dogear status heat.job --prometheus > heat.prom"
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class StatusCommand implements Callable<Integer> {
  @Parameters(paramLabel = "DIR", description = "The job directory.")
  Path directory;

  @Option(names = "--json", description = "Answer in JSON.")
  boolean json;

  @Option(names = "--prometheus", description = "Answer in Prometheus' text format.")
  boolean prometheus;

  @Mixin Help help;
  @Spec CommandSpec spec;

  @Override
  public Integer call() {
    if (json && prometheus) {
      throw new ParameterException(spec.commandLine(), "give either --json or --prometheus");
    }
    JobOverview overview = JobOverview.of(JobStore.open(directory));
    PrintWriter out = spec.commandLine().getOut();
    if (json) {
      out.println(JsonWriter.indent("  ").string().value(overview.toJson()).done());
    } else if (prometheus) {
      Metrics.print(overview, out);
    } else {
      overview.print(out);
    }
    return 0;
  }
}
