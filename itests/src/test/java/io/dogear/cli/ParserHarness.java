package io.dogear.cli;

import java.util.List;

/** Lets a test parse a command as {@code dogear} would, without running the command. */
public final class ParserHarness {
  private ParserHarness() {}

  /** Throws picocli's exception if the words that follow {@code dogear} are no valid command. */
  public static void parse(List<String> words) {
    Dogear.commandLine(words.getFirst()).parseArgs(words.toArray(String[]::new));
  }
}
