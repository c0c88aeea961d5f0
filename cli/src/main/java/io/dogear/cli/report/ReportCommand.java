package io.dogear.cli.report;

import com.grack.nanojson.JsonObject;
import com.grack.nanojson.JsonWriter;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** What these commands share: a directory, and an answer as text or as JSON. */
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
abstract class ReportCommand implements Callable<Integer> {
  @Parameters(index = "0", paramLabel = "DIR", description = "The job directory.")
  Path directory;

  @Option(names = "--json", description = "Answer in JSON.")
  boolean json;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  @Spec CommandSpec spec;

  @Override
  public abstract Integer call();

  PrintWriter out() {
    return spec.commandLine().getOut();
  }

  void print(JsonObject answer) {
    out().println(JsonWriter.indent("  ").string().value(answer).done());
  }
}
