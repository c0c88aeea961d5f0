package io.dogear.recovery.launch.cluster;

import io.dogear.store.disk.PrivateFiles;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Installs the shell scripts that are resources of this package where every host can run them. */
final class ShellScripts {
  private ShellScripts() {}

  /**
   * Copies the script {@code NAME.sh} into a directory, and writes its variables to {@code
   * NAME.settings} beside it. They are no arguments, since a launcher may read meaning into those.
   *
   * @return the command that runs the script
   */
  static List<String> install(Path directory, String name, Map<String, Object> variables)
      throws IOException {
    Path script = directory.resolve(name + ".sh");
    PrivateFiles.create(script);
    try (InputStream in = ShellScripts.class.getResourceAsStream(name + ".sh")) {
      Files.write(script, in.readAllBytes());
    }
    List<String> lines = new ArrayList<>();
    variables.forEach((variable, value) -> lines.add(variable + "=" + ShellWords.quote(value)));
    Path settings = directory.resolve(name + ".settings");
    PrivateFiles.create(settings);
    Files.write(settings, lines);
    return List.of("/bin/sh", script.toString());
  }
}
