package io.dogear.itests.files;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Directories that hold a job and its program's files. */
final class Projects {
  private static final Pattern HARNESS =
      Pattern.compile("(job|output|tmp)(/.*)?|dogear.*\\.(out|err)|hold");

  private Projects() {}

  /** The contents of the program's files. */
  static Map<String, String> files(Path home) throws IOException {
    Map<String, String> files = new TreeMap<>();
    try (Stream<Path> tree = Files.walk(home)) {
      for (Path path : tree.filter(Files::isRegularFile).toList()) {
        String name = home.relativize(path).toString();
        if (!HARNESS.matcher(name).matches()) {
          files.put(name, Files.readString(path));
        }
      }
    }
    return files;
  }

  /** Copies a project with {@code cp} and these options. */
  static Path copy(String options, Path from, String name) throws IOException {
    Path to = from.resolveSibling(name);
    assertThat(
            new ProcessBuilder("cp", options, from.toString(), to.toString())
                .start()
                .onExit()
                .join()
                .exitValue())
        .isZero();
    return to;
  }
}
