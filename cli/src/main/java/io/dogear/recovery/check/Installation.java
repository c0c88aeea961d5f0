package io.dogear.recovery.check;

import io.dogear.recovery.launch.RankJvm;
import java.nio.file.Path;
import java.util.List;
import java.util.ServiceLoader;

/**
 * The copy of Dogear that runs a {@link Job}. A test's own class path will not do, since it has the
 * user's versions of Dogear's libraries.
 *
 * @param prefix a command that every {@code dogear} is started through, or none
 * @param jvmOptions for the command's own JVM
 * @param runOptions for every {@code dogear run}
 */
public record Installation(
    String classPath, List<String> prefix, List<String> jvmOptions, List<String> runOptions) {
  /** A service that supplies the installation. The first on the class path is asked, once. */
  public interface Finder {
    /** Finds or makes it. */
    Installation find();
  }

  private static final class Current {
    static final Installation VALUE =
        ServiceLoader.load(Finder.class, Finder.class.getClassLoader())
            .findFirst()
            .map(Finder::find)
            .orElseGet(Installation::ofThisCommand);
  }

  static Installation current() {
    return Current.VALUE;
  }

  /** The options with which a command and its ranks use a directory of start-up caches. */
  public static List<String> cacheOptions(Path cache) {
    return List.of(
        "-XX:AOTCache=" + cache.resolve("command.aot"),
        "-Xlog:aot*=off,cds*=off",
        "-D" + RankJvm.CACHE_PROPERTY + "=" + cache.resolve("rank.jsa"));
  }

  private static Installation ofThisCommand() {
    String cache = System.getProperty(RankJvm.CACHE_PROPERTY);
    return new Installation(
        System.getProperty("java.class.path"),
        List.of(),
        cache == null ? List.of() : cacheOptions(Path.of(cache).resolveSibling("")),
        List.of());
  }
}
