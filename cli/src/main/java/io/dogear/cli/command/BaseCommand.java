package io.dogear.cli.command;

import java.io.PrintWriter;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** A command with {@code --help}. Its {@link #call} returns the exit code. */
@SuppressWarnings("NullAway.Init") // attach sets the model.
public abstract class BaseCommand implements Callable<Integer> {
  protected CommandSpec spec;

  /** The model of a command that {@link #declare} describes in full. No annotation is read. */
  public final CommandSpec declaredAs(String name) {
    attach(CommandSpec.wrapWithoutInspection(this).name(name));
    return spec;
  }

  @Spec
  private void attach(CommandSpec command) {
    spec = command;
    command.addOption(
        OptionSpec.builder("-h", "--help")
            .usageHelp(true)
            .order(Integer.MAX_VALUE)
            .description("Show this help.")
            .build());
    declare(new OptionTable(command));
  }

  /** Adds to the command what its annotations do not give. Those options come first in the help. */
  protected void declare(OptionTable options) {}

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
