package io.dogear.cli;

import io.dogear.base.failure.RestartRefusedException;
import io.dogear.cli.process.Installation;
import io.dogear.recovery.rank.CacheTraining;
import io.dogear.store.disk.PrivateFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;

/**
 * Makes the caches of loaded classes with which {@code bin/dogear} starts its JVMs, from a small
 * job that is checkpointed and restarted. They appear by one rename, so no JVM sees half of one.
 *
 * <p>The command gets an ahead-of-time cache. A rank gets classes only: a restart must be free to
 * give the JDK's objects their identity hashes, which those from such a cache may already have.
 */
public final class StartupCache {
  private static final int KEPT = 4;

  private StartupCache() {}

  /**
   * Makes the directory that is the first argument, and then removes the lock that is the second,
   * if any. If the directory stays empty, no cache can be made here.
   */
  public static void main(String[] arguments) throws IOException, InterruptedException {
    Path cache = Path.of(arguments[0]).toAbsolutePath();
    Path draft = cache.resolveSibling(cache.getFileName() + "-" + PrivateFiles.randomName());
    prune(Objects.requireNonNull(cache.getParent()));
    PrivateFiles.makeNewDirectory(draft);
    try {
      train(draft);
    } catch (RestartRefusedException e) {
      System.err.println("dogear: no start-up cache can be made: " + e.getMessage());
      PrivateFiles.list(draft).forEach(PrivateFiles::remove);
    }
    if (!draft.toFile().renameTo(cache.toFile())) {
      // Another command was first.
      PrivateFiles.remove(draft);
    }
    if (arguments.length > 1) {
      Files.deleteIfExists(Path.of(arguments[1]));
    }
  }

  private static void train(Path draft) throws IOException, InterruptedException {
    try (HeatJob job = new HeatJob(2, 16, 20)) {
      job.unpackMainClass();
      job.run(
          List.of("-XX:AOTCacheOutput=" + draft.resolve(Installation.COMMAND_CACHE)),
          List.of(
              "--at",
              "1:23:kill",
              "--at",
              "1:95",
              "-D" + CacheTraining.PROPERTY + "=" + Installation.current().classPath(),
              "-J-XX:TieredStopAtLevel=1",
              "-J-XX:ArchiveClassesAtExit=" + draft.resolve("rank-{rank}")),
          ProcessBuilder.Redirect.DISCARD);
    }
    // Rank 0 has loaded the most classes, since it also reads the input.
    Path first = draft.resolve("rank-0");
    if (Files.exists(first)) {
      Files.move(first, draft.resolve(Installation.RANK_CACHE));
    }
    Files.deleteIfExists(draft.resolve("rank-1"));
  }

  /** Every build and every JDK has a cache of its own. A JVM whose cache is gone does without. */
  private static void prune(Path caches) {
    PrivateFiles.list(caches).stream()
        .filter(cache -> cache.getFileName().toString().matches("classes-\\d+(-\\p{XDigit}+)?"))
        .sorted(Comparator.comparingLong((Path cache) -> cache.toFile().lastModified()).reversed())
        .skip(KEPT - 1)
        .forEach(PrivateFiles::remove);
  }
}
