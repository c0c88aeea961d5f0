package io.dogear.store;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** How much more memory this process can use before its host, or one of its cgroups, runs out. */
final class FreeMemory {
  private FreeMemory() {}

  /** Reads {@code proc} and {@code sys} under this root. Zero if the host does not say. */
  static long bytes(Path root) {
    long free = field(root.resolve("proc/meminfo"), "MemAvailable:") << 10;
    Path mount = root.resolve("sys/fs/cgroup");
    for (String line : lines(root.resolve("proc/self/cgroup"))) {
      String[] columns = line.split(":", 3);
      boolean unified = columns[1].isEmpty();
      if (unified || List.of(columns[1].split(",", -1)).contains("memory")) {
        Path top = unified ? mount : mount.resolve(columns[1]);
        // Any ancestor may hold the limit. In a container, only the top may be visible.
        Path group = top.resolve(columns[2].substring(1));
        for (; group != null && group.startsWith(top); group = group.getParent()) {
          free = Math.min(free, unified ? roomInV2(group) : roomInV1(group));
        }
      }
    }
    return Math.max(free, 0);
  }

  private static long roomInV2(Path group) {
    long limit = Math.min(limit(group, "memory.max"), limit(group, "memory.high"));
    return room(group, limit, "memory.current", "");
  }

  private static long roomInV1(Path group) {
    return room(group, limit(group, "memory.limit_in_bytes"), "memory.usage_in_bytes", "total_");
  }

  /** A group's use includes its page cache, which the kernel gives back on demand. */
  private static long room(Path group, long limit, String usageFile, String statPrefix) {
    Path stat = group.resolve("memory.stat");
    long cache =
        field(stat, statPrefix + "inactive_file ") + field(stat, statPrefix + "active_file ");
    return limit - Math.max(0, field(group.resolve(usageFile), "") - cache);
  }

  private static long limit(Path group, String file) {
    List<String> lines = lines(group.resolve(file));
    return lines.isEmpty() || lines.getFirst().equals("max")
        ? Long.MAX_VALUE
        : Long.parseLong(lines.getFirst());
  }

  private static long field(Path file, String key) {
    for (String line : lines(file)) {
      if (line.startsWith(key)) {
        return Long.parseLong(line.substring(key.length()).replace("kB", "").trim());
      }
    }
    return 0;
  }

  private static List<String> lines(Path file) {
    try {
      return Files.readAllLines(file);
    } catch (IOException e) {
      return List.of();
    }
  }
}
