package io.dogear.cli.report;

import com.grack.nanojson.JsonObject;
import com.grack.nanojson.JsonWriter;
import io.dogear.cli.command.BaseCommand;
import java.io.Console;
import java.nio.file.Path;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** A command on a job directory, which answers in text or in JSON. */
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
abstract class ReportCommand extends BaseCommand {
  @Parameters(
      index = "0",
      paramLabel = "DIR",
      description = "The job directory, which is the --dir of 'dogear run'.")
  Path directory;

  @Option(names = "--json", description = "Answer in JSON.")
  boolean json;

  @Override
  public abstract Integer call();

  @SuppressWarnings("SystemConsoleNull") // In JDK 25 it is null again without a terminal.
  static boolean isOnTerminal() {
    Console console = System.console();
    return console != null && console.isTerminal();
  }

  void print(JsonObject answer) {
    out().println(JsonWriter.indent("  ").string().value(answer).done());
  }
}
