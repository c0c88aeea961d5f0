package io.dogear.cli;

import picocli.AutoComplete;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** {@code dogear completion}. */
@Command(
    name = "completion",
    header = "Print a completion script for bash and zsh.",
    footer = {"%nExample:", "  source <(dogear completion)"})
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class CompletionCommand implements Runnable {
  @Mixin Help help;
  @Spec CommandSpec spec;

  @Override
  public void run() {
    spec.commandLine().getOut().print(AutoComplete.bash("dogear", Dogear.commandLine("")));
  }
}
