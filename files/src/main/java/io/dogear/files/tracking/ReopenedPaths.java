package io.dogear.files.tracking;

import io.dogear.files.format.FileName;
import io.dogear.files.journal.OpenMode;
import io.dogear.store.disk.FileStatus;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The paths that the program has opened to read or to append since its last cut, and that led to a
 * regular file with no symbolic link on the way. Programs open such paths again and again, and
 * resolving a path costs as much as opening it.
 */
final class ReopenedPaths {
  private static final int MAX_PATHS = 4096;

  /** Where a path has led. */
  static final class Target {
    final FileName name;
    final FileStatus status;

    /** Whether the program has opened the path again, and nobody looked where it leads by now. */
    boolean unchecked;

    Target(FileName name, FileStatus status) {
      this.name = name;
      this.status = status;
    }
  }

  final Map<Path, Target> read = new ConcurrentHashMap<>();
  private final Map<Path, Target> appended = new ConcurrentHashMap<>();

  @Nullable Target get(Path given, OpenMode mode) {
    return mode == OpenMode.READ
        ? read.get(given)
        : mode == OpenMode.APPEND ? appended.get(given) : null;
  }

  void put(Path given, OpenMode mode, FileName name, FileStatus status) {
    Map<Path, Target> paths =
        mode == OpenMode.READ ? read : mode == OpenMode.APPEND ? appended : null;
    if (paths != null && paths.size() < MAX_PATHS) {
      paths.put(given, new Target(name, status));
    }
  }

  void clear() {
    // Clearing an empty map still goes through its whole table.
    if (!read.isEmpty() || !appended.isEmpty()) {
      read.clear();
      appended.clear();
    }
  }
}
