package io.dogear.recovery.launch.cluster;

import static io.dogear.recovery.launch.cluster.ShellWords.quote;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.dogear.messaging.transport.foreign.LauncherEnvironment;
import io.dogear.recovery.control.AttemptFiles;
import io.dogear.recovery.control.ProcessMark;
import io.dogear.recovery.rank.ClusterLink;
import io.dogear.store.disk.PrivateFiles;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The shell script that a launcher starts for each rank. It stays as the JVM's parent, since only a
 * parent learns how a process ended, and leaves that as an empty file named {@code RANK.CODE}.
 * Unless the job finishes, it also ends the processes that the rank has started on its host.
 */
record RankScript(AttemptFiles files) {
  /** Writes the script, and gives the command that runs it. */
  List<String> write(
      LauncherKind kind,
      List<String> java,
      ClusterLink.Route route,
      String library,
      @Nullable Path output,
      ProcessMark mark)
      throws IOException {
    String jvm = java.stream().map(ShellWords::quote).collect(Collectors.joining(" "));
    UUID job =
        UUID.nameUUIDFromBytes(String.valueOf(files.directory().getParent()).getBytes(UTF_8));
    String text =
        String.join(
            "\n",
            "rank=${" + kind.rankVariable + ":?the launcher gave this process no rank}",
            "rank_count=" + mark.ranks(),
            "first_mark=" + mark.first(),
            "attempt_dir=" + quote(files.directory()),
            "job_key=" + job,
            "streams_dir=" + (output == null ? "" : quote(output)),
            "run_jvm() {",
            "  export " + LauncherEnvironment.LIBRARY_VARIABLE + "=" + quote(library),
            "  exec %s \"$attempt_dir\" \"$rank\" %s \"$1\" $$"
                .formatted(jvm, quote(route.toArgument())),
            "}",
            body());
    PrivateFiles.makeDirectories(exitDirectory());
    Path script = files.directory().resolve("rank.sh");
    PrivateFiles.create(script);
    return List.of("/bin/sh", Files.writeString(script, text).toString());
  }

  private static String body() throws IOException {
    try (InputStream in = RankScript.class.getResourceAsStream("rank.sh")) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }

  /** By rank, the exit codes so far. */
  Map<Integer, Integer> exits() {
    Map<Integer, Integer> exits = new HashMap<>();
    for (Path exit : PrivateFiles.list(exitDirectory())) {
      String[] parts = String.valueOf(exit.getFileName()).split("\\.", -1);
      exits.put(Integer.parseInt(parts[0]), Integer.parseInt(parts[1]));
    }
    return exits;
  }

  private Path exitDirectory() {
    return files.directory().resolve("exits");
  }
}
