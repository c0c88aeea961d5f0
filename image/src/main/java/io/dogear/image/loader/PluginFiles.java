package io.dogear.image.loader;

import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.base.failure.RestartRefusedException;
import io.dogear.image.jdk.hotspot.JvmLoaders;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URL;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The jars and directories in which one of the program's {@link URLClassLoader}s may yet find
 * classes. The classes that it has defined are saved, but the rest must be the same at a restart.
 */
public final class PluginFiles {
  private record Measured(long size, long modified, long fingerprint) {}

  private final Map<File, Measured> measured = new HashMap<>();
  private final LoaderRequests requests;

  public PluginFiles(LoaderRequests requests) {
    this.requests = requests;
  }

  /** The local file or directory that a URL names or lies in, if any. */
  static @Nullable File fileAt(URL url) {
    String text =
        url.getProtocol().equals("jar")
            ? url.getPath().split("!/", 2)[0]
            : url.getProtocol() + ":" + url.getPath();
    try {
      return text.startsWith("file:")
          ? new File(ClassPathFile.decode(text.substring("file:".length())))
          : null;
    } catch (IllegalArgumentException malformed) {
      return null;
    }
  }

  /**
   * A fingerprint for each jar of a loader and each class file that it has not defined, by path.
   */
  public Map<String, Long> fingerprints(ClassLoader loader) {
    Map<String, Long> fingerprints = new TreeMap<>();
    for (URL url : JvmLoaders.isClosed(loader) ? List.<URL>of() : JvmLoaders.urls(loader)) {
      File file = fileAt(url);
      if (file == null) {
        continue;
      } else if (requests.hasOutlived(loader, file)) {
        throw new CheckpointDeclinedException(
            "a class loader that reads "
                + file
                + ", which has been replaced or deleted since; close the loader first");
      }
      if (file.isFile()) {
        fingerprints.put(file.getPath(), fingerprint(file));
      } else if (file.isDirectory()) {
        for (String name : classFilesIn(file)) {
          String className = name.substring(0, name.length() - ".class".length()).replace('/', '.');
          if (JvmLoaders.known(loader, className) == null) {
            fingerprints.put(new File(file, name).getPath(), fingerprint(new File(file, name)));
          }
        }
      }
    }
    return fingerprints;
  }

  private static List<String> classFilesIn(File directory) {
    try {
      return BuildFiles.in(directory, "", false);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Refuses a restart if a file does not have the fingerprint that it had. */
  public void requireSame(String path, long then) {
    long now = fingerprint(new File(path));
    if (now != then) {
      throw new RestartRefusedException(
          "a class loader of the program reads %s, which %s: put the old file back, or start again with --fresh"
              .formatted(path, now == ClassPathFile.ABSENT ? "is missing" : "has changed"));
    }
  }

  /** A jar that is built again from the same files keeps its fingerprint. */
  private long fingerprint(File file) {
    Measured known = measured.get(file);
    if (known == null || known.size != file.length() || known.modified != file.lastModified()) {
      known = new Measured(file.length(), file.lastModified(), measure(file));
      measured.put(file, known);
    }
    return known.fingerprint;
  }

  private static long measure(File file) {
    ClassPathEntry entry = ClassPathEntry.at(file);
    try {
      if (!file.isFile() || file.getName().endsWith(".class")) {
        return new ClassPathFile.Plain(entry, file.getName(), file).fingerprint();
      }
      Map<String, Long> entries = new TreeMap<>();
      entry.index("", entries);
      entry.close();
      long sum = 0;
      for (Map.Entry<String, Long> each : entries.entrySet()) {
        sum = 31 * (31 * sum + each.getKey().hashCode()) + each.getValue();
      }
      return sum;
    } catch (IOException e) {
      throw ClassPathResources.unreadable(entry, e);
    }
  }
}
