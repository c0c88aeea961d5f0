package io.dogear.cli;

import io.dogear.cli.command.BaseCommand;
import picocli.AutoComplete;
import picocli.CommandLine.Command;

/** {@code dogear completion}. */
@Command(
    name = "completion",
    header = "Print a completion script for bash and zsh.",
    footer = {"%nExample:", "  source <(dogear completion)"})
final class CompletionCommand extends BaseCommand {

  @Override
  public Integer call() {
    out().print(AutoComplete.bash("dogear", Dogear.commandLine("")));
    return 0;
  }
}
