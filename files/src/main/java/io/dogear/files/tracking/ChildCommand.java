package io.dogear.files.tracking;

import io.dogear.files.journal.OpenMode;
import java.io.File;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A child process's command line, and the files that its output is redirected to. */
final class ChildCommand {
  private static final int MAX_CHARS = 300;
  private static final Set<String> SHELLS = Set.of("sh", "bash", "dash", "ksh", "zsh");
  private static final Pattern PLAIN_WORD = Pattern.compile("[\\w@%+=:,./-]+");

  /** Quoted text, or a redirection whose target the shell takes literally. */
  private static final Pattern TOKEN =
      Pattern.compile(
          "'[^']*'|\"[^\"]*\"|\\\\.|(>>?)\\s*(?:'([^']+)'|\"([^\"$`\\\\]+)\"|([^\\s;&|<>()'\"$`\\\\*?~{\\[]+))(?=[\\s;&|<>)]|$)");

  /** After one of these, a relative name may be in any directory. */
  private static final Pattern MOVES = Pattern.compile("\\b(cd|pushd)\\b");

  private ChildCommand() {}

  /** The command as a user would type it. */
  static String describe(List<String> words) {
    String text =
        words.stream()
            .map(
                word ->
                    PLAIN_WORD.matcher(word).matches()
                        ? word
                        : "'" + word.replace("'", "'\\''") + "'")
            .collect(Collectors.joining(" "))
            .replaceAll("\\p{Cntrl}", " ");
    return text.length() <= MAX_CHARS ? text : text.substring(0, MAX_CHARS) + "...";
  }

  /** The files that the builder or a {@code sh -c} script redirects to, and how each is opened. */
  static Map<Path, OpenMode> redirections(ProcessBuilder builder) {
    Map<Path, OpenMode> files = new LinkedHashMap<>();
    for (ProcessBuilder.Redirect redirect :
        builder.redirectErrorStream()
            ? List.of(builder.redirectOutput())
            : List.of(builder.redirectOutput(), builder.redirectError())) {
      if (redirect.file() != null) {
        files.put(
            redirect.file().toPath(),
            redirect.type() == ProcessBuilder.Redirect.Type.APPEND
                ? OpenMode.APPEND
                : OpenMode.REPLACE);
      }
    }
    List<String> words = builder.command();
    if (words.size() > 2
        && SHELLS.contains(new File(words.getFirst()).getName())
        && words.get(1).matches("-\\w*c")) {
      Path directory = builder.directory() == null ? Path.of("") : builder.directory().toPath();
      boolean moves = MOVES.matcher(words.get(2)).find();
      for (Matcher token = TOKEN.matcher(words.get(2)); token.find(); ) {
        String target =
            Stream.of(token.group(2), token.group(3), token.group(4))
                .filter(Objects::nonNull)
                .findFirst()
                .orElse("");
        if (!target.isEmpty() && (!moves || target.startsWith("/"))) {
          OpenMode mode = token.group(1).length() == 2 ? OpenMode.APPEND : OpenMode.REPLACE;
          files.merge(
              directory.resolve(target),
              mode,
              (one, other) -> one == other ? one : OpenMode.REPLACE);
        }
      }
    }
    return files;
  }
}
