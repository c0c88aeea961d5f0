package io.dogear.cli.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dogear.recovery.launch.RankJvm;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.ServiceLoader;
import org.jspecify.annotations.Nullable;

/**
 * A copy of Dogear that can be started. A test's own class path will not do, since it has the
 * user's versions of Dogear's libraries.
 *
 * @param cache the directory with the start-up caches that fit this class path, if there is one
 * @param prefix a command that a test starts every {@code dogear} through, or none
 * @param runOptions that a test gives to every {@code dogear run}
 */
public record Installation(
    String classPath, @Nullable Path cache, List<String> prefix, List<String> runOptions) {
  /** The command's start-up cache, in the directory {@link #cache}. */
  public static final String COMMAND_CACHE = "command.aot";

  /** The ranks' start-up cache, in the directory {@link #cache}. */
  public static final String RANK_CACHE = "rank.jsa";

  /** By name, since the command depends on this package. */
  static final String MAIN = "io.dogear.cli.Dogear";

  /** A service that supplies the installation. The first on the class path is asked, once. */
  public interface Finder {
    Installation find();
  }

  private static final class Current {
    static final Installation VALUE =
        ServiceLoader.load(Finder.class, Finder.class.getClassLoader())
            .findFirst()
            .map(Finder::find)
            .orElseGet(Installation::ofThisCommand);
  }

  public Installation(String classPath, @Nullable Path cache) {
    this(classPath, cache, List.of(), List.of());
  }

  /** The installation that a {@link Finder} supplies, or else the one that is running. */
  public static Installation current() {
    return Current.VALUE;
  }

  private static Installation ofThisCommand() {
    String rankCache = System.getProperty(RankJvm.CACHE_PROPERTY);
    return new Installation(
        System.getProperty("java.class.path"),
        rankCache == null ? null : Path.of(rankCache).getParent());
  }

  /** The words that stand for {@code dogear}, for a JVM with this temporary directory. */
  public List<String> command(Path temporary, List<String> jvmOptions) throws IOException {
    List<String> command = RankJvm.java(classPath);
    try (InputStream in = Installation.class.getResourceAsStream("command.options")) {
      String options = new String(in.readAllBytes(), UTF_8);
      options.lines().filter(line -> line.startsWith("-")).forEach(command::add);
    }
    if (cache != null) {
      command.add("-XX:AOTCache=" + cache.resolve(COMMAND_CACHE));
      command.add("-D" + RankJvm.CACHE_PROPERTY + "=" + cache.resolve(RANK_CACHE));
    }
    command.add("-Djava.io.tmpdir=" + temporary);
    command.addAll(jvmOptions);
    command.add(MAIN);
    return command;
  }
}
