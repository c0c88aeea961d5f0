package io.dogear.recovery.launch.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dogear.messaging.transport.shm.SharedMemory;
import io.dogear.recovery.control.AttemptFiles;
import io.dogear.recovery.control.ProcessMark;
import io.dogear.recovery.rank.ClusterLink;
import io.dogear.recovery.rank.RankPlaceholder;
import io.dogear.store.disk.PrivateFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The shell script {@code rank.sh}, which a launcher starts for each rank. It stays as the JVM's
 * parent, since only a parent learns how a process ended, and leaves that as an empty file named
 * {@code RANK.CODE}. Unless the job finishes, it also ends the processes that the rank has started
 * on its host.
 */
record RankScript(AttemptFiles files) {
  /** Stands in the JVM's command for the options that depend on the number of ranks on a host. */
  static final String SIZING = "$sizing";

  /**
   * The JVM's command. Only the launcher knows how many ranks it puts on each host, so the script
   * chooses among the options for every such number.
   *
   * @param sizing the options for a host with so many ranks, which hold nothing for a shell to
   *     expand
   * @param expectedOnHost the number to go by if the launcher does not say
   */
  record JvmCommand(List<String> words, IntFunction<List<String>> sizing, int expectedOnHost) {}

  /** Writes the script, and gives the command that runs it. */
  List<String> write(
      LauncherKind kind,
      JvmCommand java,
      ClusterLink.Route route,
      String library,
      @Nullable Path output,
      ProcessMark mark)
      throws IOException {
    UUID job =
        UUID.nameUUIDFromBytes(String.valueOf(files.directory().getParent()).getBytes(UTF_8));
    PrivateFiles.makeDirectories(exitDirectory());
    Map<String, Object> variables =
        new HashMap<>(
            Map.of(
                "rank_variable",
                kind.rankVariable,
                "rank_count",
                mark.ranks(),
                "first_mark",
                mark.first(),
                "job_key",
                job,
                "streams_dir",
                output == null ? "" : output,
                "mpi_library",
                library,
                "mpi_route",
                route.toArgument(),
                "jvm_command",
                java.words.stream()
                    .map(RankScript::quoteWithRank)
                    .collect(Collectors.joining(" "))));
    variables.put("sizing", String.join(" ", java.sizing.apply(java.expectedOnHost)));
    for (int ranks = 1; ranks <= Math.min(mark.ranks(), SharedMemory.MAX_RANKS); ranks++) {
      variables.put("sizing_" + ranks, String.join(" ", java.sizing.apply(ranks)));
    }
    return ShellScripts.install(files.directory(), "rank", variables);
  }

  /** No word of a command holds a NUL, so that can mark where the script's own variable goes. */
  private static String quoteWithRank(String word) {
    return word.equals(SIZING)
        ? word
        : ShellWords.quote(RankPlaceholder.fillOption(word, "\0")).replace("\0", "'\"$rank\"'");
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
