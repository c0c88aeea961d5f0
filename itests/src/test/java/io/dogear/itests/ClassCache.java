package io.dogear.itests;

import io.dogear.cli.StartupCache;
import io.dogear.recovery.launch.RankJvm;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The start-up cache that {@code bin/dogear} would use, made once for all tests. It needs jars. */
final class ClassCache {
  /** Null if the product is not packaged. */
  static final Path DIRECTORY = make();

  private ClassCache() {}

  private static Path make() {
    List<File> entries = Stream.of(Checkout.classPath().split(":", -1)).map(File::new).toList();
    if (entries.stream().anyMatch(File::isDirectory)) {
      return null;
    }
    Path root = Path.of(System.getProperty("dogear.root"));
    int key = entries.stream().map(jar -> jar + " " + jar.lastModified()).toList().hashCode();
    Path cache = root.resolve("itests/target/cache/classes-" + Integer.toUnsignedString(key));
    try {
      if (!Files.exists(cache)) {
        Files.createDirectories(cache.getParent());
        List<String> command = RankJvm.java(Checkout.classPath());
        command.add("-Ddogear.examples=" + root.resolve("examples/target"));
        command.addAll(List.of(StartupCache.class.getName(), cache.toString()));
        new ProcessBuilder(command)
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start()
            .onExit()
            .join();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return cache;
  }
}
