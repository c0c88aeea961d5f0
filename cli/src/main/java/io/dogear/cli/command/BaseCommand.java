package io.dogear.cli.command;

import java.io.PrintWriter;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** A command with {@code --help}. Its {@link #call} returns the exit code. */
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
public abstract class BaseCommand implements Callable<Integer> {
  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      order = Integer.MAX_VALUE,
      description = "Show this help.")
  boolean help;

  @Spec protected CommandSpec spec;

  /** Writes one of Dogear's own messages, which never go to standard output. */
  public static void say(CommandLine line, String message) {
    line.getErr().println("dogear: " + message);
    line.getErr().flush();
  }

  protected void say(String message) {
    say(spec.commandLine(), message);
  }

  protected PrintWriter out() {
    return spec.commandLine().getOut();
  }

  /** The exception for bad usage, which ends the command with code 2. */
  protected ParameterException misuse(String message) {
    return new ParameterException(spec.commandLine(), message);
  }
}
