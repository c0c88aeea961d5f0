package io.dogear.recovery.launch.cluster;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** Command lines as text and as words. Nothing is ever expanded. */
public final class ShellWords {
  private ShellWords() {}

  /** Splits at white space, except between single or double quotes. */
  static List<String> split(String text) {
    List<String> words = new ArrayList<>();
    StringBuilder word = null;
    char quote = 0;
    for (int at = 0; at < text.length(); at++) {
      char c = text.charAt(at);
      if (quote == 0 && Character.isWhitespace(c)) {
        if (word != null) {
          words.add(word.toString());
        }
        word = null;
        continue;
      }
      word = word == null ? new StringBuilder() : word;
      if (c == quote) {
        quote = 0;
      } else if (quote == 0 && (c == '\'' || c == '"')) {
        quote = c;
      } else {
        word.append(c);
      }
    }
    if (quote != 0) {
      throw new IllegalArgumentException("the launcher's command has an unclosed " + quote);
    }
    if (word != null) {
      words.add(word.toString());
    }
    return words;
  }

  /** The text that a POSIX shell reads as exactly these words. */
  static String quoteAll(List<String> words) {
    return words.stream().map(ShellWords::quote).collect(Collectors.joining(" "));
  }

  /** The text that a POSIX shell reads as exactly this word. */
  public static String quote(Object word) {
    return "'" + word.toString().replace("'", "'\\''") + "'";
  }
}
