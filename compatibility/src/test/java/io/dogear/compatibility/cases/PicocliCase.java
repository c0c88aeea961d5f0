package io.dogear.compatibility.cases;

import io.dogear.compatibility.Library;
import io.dogear.compatibility.SteppedUse;
import java.time.Duration;
import java.util.List;
import picocli.CommandLine;

@Library(
    name = "picocli",
    use = "A command line that is parsed again in each step",
    jars = "picocli")
public final class PicocliCase implements SteppedUse {

  @CommandLine.Command(name = "solver", mixinStandardHelpOptions = true)
  static final class Options {
    @CommandLine.Option(names = "--steps", description = "How many steps to take.")
    int steps;

    @CommandLine.Option(names = "--limit")
    Duration limit;
  }

  private final Options options = new Options();
  private final CommandLine command = new CommandLine(options);

  @Override
  public Object step(int step) {
    command.parseArgs("--steps", "" + step, "--limit", "PT" + step + "H");
    return List.of(
        options.steps, options.limit, command.getUsageMessage(CommandLine.Help.Ansi.OFF));
  }
}
