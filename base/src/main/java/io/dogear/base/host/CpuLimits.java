package io.dogear.base.host;

import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * The kernel's two limits on a process's use of the CPUs. The JVM's count of processors is the
 * smaller of the two, and so hides which of them applies.
 */
public final class CpuLimits {
  private static final String MASK = "Cpus_allowed:";

  private CpuLimits() {}

  /** A bit for each core that the calling thread may run on; no bit if the kernel does not say. */
  public static BigInteger allowedCores() {
    for (String line : linesOf(Path.of("/proc/thread-self/status"))) {
      if (line.startsWith(MASK)) {
        return new BigInteger(line.substring(MASK.length()).strip().replace(",", ""), 16);
      }
    }
    return BigInteger.ZERO;
  }

  /** How many cores' worth of time this process's control group may use. Infinite with no quota. */
  public static double quota() {
    return quota(Path.of("/proc/self/cgroup"), Path.of("/sys/fs/cgroup"));
  }

  /**
   * The smallest quota from the process's group upwards. Inside a container the group's path may
   * not exist, and the container's quota is then at the root.
   */
  static double quota(Path membership, Path mount) {
    double cores = Double.POSITIVE_INFINITY;
    for (String line : linesOf(membership)) {
      String[] fields = line.split(":", 3);
      boolean unified = fields[1].isEmpty();
      if (unified || List.of(fields[1].split(",", -1)).contains("cpu")) {
        Path root = unified ? mount : mount.resolve("cpu");
        for (Path group = root.resolve(fields[2].substring(1));
            group != null && group.startsWith(root);
            group = group.getParent()) {
          cores = Math.min(cores, quotaOf(group, unified));
        }
      }
    }
    return cores;
  }

  private static double quotaOf(Path group, boolean unified) {
    String text =
        unified
            ? textOf(group, "cpu.max")
            : textOf(group, "cpu.cfs_quota_us") + " " + textOf(group, "cpu.cfs_period_us");
    String[] microseconds = text.split(" ", -1);
    // A group with no quota has "max" or -1 in its place.
    return Character.isDigit((text + " ").charAt(0)) && microseconds.length == 2
        ? Double.parseDouble(microseconds[0]) / Double.parseDouble(microseconds[1])
        : Double.POSITIVE_INFINITY;
  }

  private static String textOf(Path group, String file) {
    return String.join("", linesOf(group.resolve(file)));
  }

  private static List<String> linesOf(Path file) {
    try {
      return Files.readAllLines(file);
    } catch (IOException absent) {
      return List.of();
    }
  }
}
