package io.dogear.files.tracking;

import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * A set of paths that empties itself at short intervals. It holds what was costly to find out and
 * may not stay true. That cost then comes once in each interval, however busy the program is.
 */
final class RecentPaths {
  private record Interval(long start, Set<Path> paths) {}

  private final long intervalNanos;
  private volatile @Nullable Interval interval;

  RecentPaths(long intervalNanos) {
    this.intervalNanos = intervalNanos;
  }

  /** The paths of the present interval, which began no later than this call. */
  Set<Path> present() {
    long now = System.nanoTime();
    Interval last = interval;
    if (last == null || now - last.start >= intervalNanos) {
      last = new Interval(now, ConcurrentHashMap.newKeySet());
      interval = last;
    }
    return last.paths;
  }

  void clear() {
    interval = null;
  }
}
