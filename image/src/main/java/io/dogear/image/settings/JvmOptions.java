package io.dogear.image.settings;

import io.dogear.base.failure.RestartRefusedException;
import io.dogear.image.jdk.statics.SettingTables;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The options of a JVM that a program can observe.
 *
 * @param properties from {@code -D}
 * @param assertions {@code -ea} and its relatives in their short spellings, in order
 */
public record JvmOptions(NavigableMap<String, String> properties, List<String> assertions) {
  /** The encoding of file names, arguments and variables, which only the locale can choose. */
  public static final String NAME_ENCODING = SettingTables.NAME_ENCODING;

  private static final String OPTIONS_FILE = "-XX:VMOptionsFile=";

  /** The options that this JVM was started with, from wherever they came, but for Dogear's own. */
  static JvmOptions ofThisJvm(List<String> dogearFlags) {
    List<String> words = new ArrayList<>(SettingTables.jvmOptions());
    words.removeAll(dogearFlags);
    return of(words);
  }

  /** What a JVM would make of these options in this environment. Argument files are read. */
  public static JvmOptions of(List<String> commandLine, Map<String, String> environment) {
    List<String> words = new ArrayList<>();
    words.addAll(split(environment.getOrDefault("JAVA_TOOL_OPTIONS", ""), false));
    words.addAll(split(environment.getOrDefault("JDK_JAVA_OPTIONS", ""), false));
    words.addAll(commandLine);
    words.addAll(split(environment.getOrDefault("_JAVA_OPTIONS", ""), false));
    return of(expand(expand(words, "@"), OPTIONS_FILE));
  }

  private static JvmOptions of(List<String> words) {
    NavigableMap<String, String> properties = new TreeMap<>();
    List<String> assertions = new ArrayList<>();
    for (String word : words) {
      if (word.startsWith("-D") && !word.startsWith("-Ddogear.")) {
        String[] pair = word.substring(2).split("=", 2);
        properties.put(pair[0], pair.length == 2 ? pair[1] : "");
      } else if (word.startsWith("-e") || word.startsWith("-d")) {
        String brief = word.replaceFirst("^-([ed])(?:n|is)able(?:(s)ystem)?assertions", "-$1$2a");
        if (brief.matches("-[ed]s?a(:.*)?")) {
          // Only the last of equal options has an effect.
          assertions.remove(brief);
          assertions.add(brief);
        }
      }
    }
    return new JvmOptions(properties, assertions);
  }

  /** The contents of an argument file that gives these options to the {@code java} command. */
  public byte[] toArgumentFile() {
    List<String> words = new ArrayList<>(assertions);
    properties.forEach((name, value) -> words.add("-D" + name + "=" + value));
    StringBuilder text = new StringBuilder();
    for (String word : words) {
      String escaped = word.replace("\\", "\\\\").replace("\"", "\\\"");
      text.append('"').append(escaped.replace("\n", "\\n").replace("\r", "\\r")).append("\"\n");
    }
    return text.toString().getBytes(nameEncoding());
  }

  private static Charset nameEncoding() {
    return Charset.forName(System.getProperty(NAME_ENCODING));
  }

  private static List<String> expand(List<String> words, String prefix) {
    List<String> expanded = new ArrayList<>();
    for (String word : words) {
      if (!word.startsWith(prefix)) {
        expanded.add(word);
        continue;
      }
      try {
        byte[] bytes = Files.readAllBytes(Path.of(word.substring(prefix.length())));
        expanded.addAll(split(new String(bytes, nameEncoding()), prefix.equals("@")));
      } catch (IOException e) {
        throw new RestartRefusedException(
            "can't read the JVM options in " + word + " (" + e + "). Check the path");
      }
    }
    return expanded;
  }

  /** Splits at white space outside quotes. An argument file also has comments and escapes. */
  private static List<String> split(String text, boolean argumentFile) {
    List<String> words = new ArrayList<>();
    StringBuilder word = new StringBuilder();
    char quote = 0;
    for (int at = 0; at < text.length(); at++) {
      char c = text.charAt(at);
      if (quote != 0 && argumentFile && c == '\\' && at + 1 < text.length()) {
        at = unescape(text, at + 1, word);
      } else if (quote == 0 ? c == '"' || c == '\'' : c == quote) {
        quote = quote == 0 ? c : 0;
      } else if (quote == 0 && argumentFile && c == '#') {
        word.setLength(0);
        at = (text + "\n").indexOf('\n', at);
      } else if (quote == 0 ? Character.isWhitespace(c) : argumentFile && c == '\n') {
        words.add(word.toString());
        word.setLength(0);
        quote = 0;
      } else {
        word.append(c);
      }
    }
    words.add(word.toString());
    return words;
  }

  /** Appends what follows a backslash, and returns the index of its last character. */
  private static int unescape(String text, int at, StringBuilder word) {
    Matcher continuation = Pattern.compile("[\\r\\n]\\s*").matcher(text).region(at, text.length());
    if (continuation.lookingAt()) {
      return continuation.end() - 1;
    }
    int control = "nrtf".indexOf(text.charAt(at));
    word.append(control < 0 ? text.charAt(at) : "\n\r\t\f".charAt(control));
    return at;
  }
}
