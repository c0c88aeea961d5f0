package io.dogear.cli;

import io.dogear.base.failure.DamagedDataException;
import io.dogear.base.failure.RestartRefusedException;
import io.dogear.cli.command.BaseCommand;
import io.dogear.cli.command.OptionTable;
import io.dogear.cli.export.ExportCommand;
import io.dogear.cli.process.ParentWatchdog;
import io.dogear.cli.process.Relaunch;
import io.dogear.cli.report.CheckpointCommand;
import io.dogear.cli.report.CopyCommand;
import io.dogear.cli.report.InspectCommand;
import io.dogear.cli.report.ListCommand;
import io.dogear.cli.report.RemoveCommand;
import io.dogear.cli.report.StatusCommand;
import io.dogear.cli.report.VerifyCommand;
import io.dogear.image.loader.ProgramLoadException;
import io.dogear.store.SupersededException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import picocli.CommandLine;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParameterException;

/** The {@code dogear} command. */
public final class Dogear extends BaseCommand {
  private static final int USAGE = 2;

  @Override
  protected void declare(OptionTable options) {
    spec.usageMessage()
        .header("Checkpoint and restart for Java MPI jobs.")
        .synopsisSubcommandLabel("COMMAND")
        .footer(
            "%nExamples:",
            "  dogear run -n 4 --dir heat.job Heat.java",
            "  dogear checkpoint heat.job --stop",
            "  dogear resume heat.job",
            "%n'dogear COMMAND --help' describes a command and its options.");
    spec.versionProvider(Dogear::version);
    spec.addOption(
        OptionSpec.builder("-V", "--version")
            .versionHelp(true)
            .description("Show the version.")
            .build());
  }

  /** Runs a command, and exits with its code. */
  public static void main(String[] arguments) {
    ParentWatchdog.start();
    CommandLine line = commandLine(arguments.length == 0 ? "" : arguments[0]);
    int code = execute(line, Path.of("").toAbsolutePath(), List.of(arguments));
    line.getOut().flush();
    line.getErr().flush();
    System.exit(code);
  }

  /** Runs a command in this working directory, with the variables that its {@code -x} sets. */
  static int execute(CommandLine line, Path directory, List<String> arguments) {
    line.setExecutionStrategy(
        parsed -> {
          CommandLine.ParseResult command = parsed.hasSubcommand() ? parsed.subcommand() : parsed;
          Map<String, String> variables =
              ProgramOptions.assignments(command.matchedOptionValue("-x", List.of()));
          boolean isInPlace =
              directory.equals(Path.of("").toAbsolutePath())
                  && System.getenv().entrySet().containsAll(variables.entrySet());
          try {
            if (!isInPlace && !Relaunch.hasHappened()) {
              Relaunch.exec(directory, variables, arguments);
            }
          } catch (IOException e) {
            throw new CommandLine.ExecutionException(line, e.toString(), e);
          }
          return new CommandLine.RunLast().execute(parsed);
        });
    return line.execute(arguments.toArray(String[]::new));
  }

  /**
   * The command line. If {@code wanted} is a subcommand it has no other, since each takes time to
   * set up.
   */
  static CommandLine commandLine(String wanted) {
    Map<String, Supplier<?>> commands = new LinkedHashMap<>();
    commands.put("run", () -> new RunCommand().declaredAs("run"));
    commands.put("resume", () -> ResumeCommand.class);
    commands.put("checkpoint", () -> CheckpointCommand.class);
    commands.put("status", () -> StatusCommand.class);
    commands.put("list", () -> ListCommand.class);
    commands.put("inspect", () -> InspectCommand.class);
    commands.put("verify", () -> VerifyCommand.class);
    commands.put("rm", () -> RemoveCommand.class);
    commands.put("copy", () -> CopyCommand.class);
    commands.put("export", () -> ExportCommand.class);
    commands.put("check", () -> CheckCommand.class);
    commands.put("classpath", () -> ClasspathCommand.class);
    commands.put("demo", () -> DemoCommand.class);
    commands.put("completion", () -> CompletionCommand.class);
    commands.put("help", () -> CommandLine.HelpCommand.class);
    if (commands.containsKey(wanted) && !wanted.equals("help")) {
      commands.keySet().retainAll(Set.of(wanted));
    }
    CommandLine line = new CommandLine(new Dogear().declaredAs("dogear"));
    for (Supplier<?> command : commands.values()) {
      line.addSubcommand(command.get());
    }
    // A program's own arguments may start with @.
    line.setExpandAtFiles(false);
    line.setOut(line.getOut()).setErr(line.getErr());
    line.setParameterExceptionHandler((e, _) -> misused(e));
    line.setExecutionExceptionHandler((e, command, _) -> failed(e, command));
    return line;
  }

  @Override
  public Integer call() {
    spec.commandLine().usage(spec.commandLine().getErr());
    return USAGE;
  }

  private static int misused(ParameterException e) {
    CommandLine line = e.getCommandLine();
    say(line, String.valueOf(e.getMessage()));
    CommandLine.UnmatchedArgumentException.printSuggestions(e, line.getErr());
    line.getErr().println("Try '" + line.getCommandSpec().qualifiedName() + " --help'.");
    return USAGE;
  }

  private static int failed(Exception e, CommandLine line) throws Exception {
    switch (e) {
      case RestartRefusedException _,
          DamagedDataException _,
          SupersededException _,
          ProgramLoadException _,
          UncheckedIOException _ ->
          say(line, String.valueOf(e.getMessage()));
      case IOException _ -> say(line, e.toString());
      default -> throw e;
    }
    return e instanceof ProgramLoadException ? USAGE : 1;
  }

  private static String[] version() {
    String release = Dogear.class.getPackage().getImplementationVersion();
    return new String[] {
      "dogear "
          + Objects.requireNonNullElse(release, "(unpackaged)")
          + " on JDK "
          + Runtime.version()
    };
  }
}
