package io.dogear.cli.launch;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/**
 * The words of a command that starts a program, in Dogear's own spelling.
 *
 * @param options each option, followed by its value if that is a word of its own
 * @param program the main class, source file or {@code -jar}, and all words after it
 */
public record CommandWords(List<List<String>> options, List<String> program) {
  /**
   * Splits the words that follow a command's name, and translates {@link LauncherHabits}. The
   * command's parser reports the options that neither knows.
   *
   * @throws IllegalArgumentException with a hint, for a habit that has no translation
   */
  public static CommandWords read(CommandSpec command, List<String> typed) {
    Deque<String> words = new ArrayDeque<>(typed);
    List<List<String>> options = new ArrayList<>();
    while (!words.isEmpty() && !startsProgram(words.getFirst())) {
      String word = words.removeFirst();
      OptionSpec own = command.optionsMap().get(word);
      if (own == null) {
        options.addAll(LauncherHabits.translate(word, words));
      } else if (own.arity().min() > 0 && !words.isEmpty()) {
        options.add(List.of(word, words.removeFirst()));
      } else {
        options.add(List.of(word));
      }
    }
    return new CommandWords(options, List.copyOf(words));
  }

  private static boolean startsProgram(String word) {
    return word.matches("--|-jar(=.*)?") || !(word.startsWith("-") || LauncherHabits.isJava(word));
  }

  /** The name by which an option is given: {@code --dir} for {@code --dir=a}, and -J for any -J. */
  static String nameOf(List<String> option) {
    String word = option.getFirst();
    return word.startsWith("-J") ? "-J" : word.split("=", 2)[0];
  }

  /** The same command without the options of these names. */
  public CommandWords without(Set<String> names) {
    return new CommandWords(
        options.stream().filter(option -> !names.contains(nameOf(option))).toList(), program);
  }

  /** The same command with one more option. */
  public CommandWords with(List<String> option) {
    List<List<String>> more = new ArrayList<>(options);
    more.add(option);
    return new CommandWords(more, program);
  }

  /** The same command with these options. Each replaces its namesake, unless it can be repeated. */
  public CommandWords overriddenBy(CommandSpec command, List<List<String>> overrides) {
    CommandWords merged = this;
    for (List<String> option : overrides) {
      OptionSpec known = command.optionsMap().get(nameOf(option));
      if (known != null && !known.isMultiValue()) {
        merged = merged.without(Set.of(known.names()));
      }
      merged = merged.with(option);
    }
    return merged;
  }

  /** All words in order. */
  public List<String> toList() {
    List<String> words = new ArrayList<>();
    options.forEach(words::addAll);
    words.addAll(program);
    return words;
  }
}
