package io.dogear.benchmarks.jobs;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import io.dogear.benchmarks.compare.Sides;
import io.dogear.store.RankStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/**
 * Stands in for a control group that limits a job's memory, since making a real one needs
 * privileges. The ranks read the limit and the use from its files. The use is the resident memory
 * of all of the job's processes, without the files that they map. Nothing enforces the limit.
 */
final class MemoryLimit {
  private static final long LOOK_NANOS = 10_000_000;
  private static final int LOOKS_PER_SEARCH = 20;

  private final Path root;
  private final Path group;

  MemoryLimit(Path root, int mebibytes) throws IOException {
    this.root = root.toAbsolutePath();
    this.group = Files.createDirectories(root.resolve("sys/fs/cgroup"));
    Files.createDirectories(root.resolve("proc/self"));
    Files.writeString(root.resolve("proc/self/cgroup"), "0::/\n");
    Files.writeString(root.resolve("proc/meminfo"), Files.readString(Path.of("/proc/meminfo")));
    Files.writeString(group.resolve("memory.max"), ((long) mebibytes << 20) + "\n");
  }

  /** The option of {@code dogear run} that puts the ranks under this limit. */
  String option() {
    return "-J-D" + RankStore.SYSTEM_ROOT_PROPERTY + "=" + root;
  }

  /** Runs a command, which must end with this code, and gives the most memory that it held. */
  double peakMebibytes(Sides sides, List<String> command, int exitCode) throws IOException {
    Process job = sides.start(command);
    List<ProcessHandle> ranks = List.of();
    long peak = 0;
    for (int look = 0; job.isAlive(); look++) {
      ranks = look % LOOKS_PER_SEARCH == 0 ? job.descendants().toList() : ranks;
      long used = residentBytes(job.toHandle());
      for (ProcessHandle rank : ranks) {
        used += residentBytes(rank);
      }
      peak = Math.max(peak, used);
      Path next = Files.writeString(group.resolve("next"), used + "\n");
      Files.move(next, group.resolve("memory.current"), ATOMIC_MOVE);
      LockSupport.parkNanos(LOOK_NANOS);
    }
    if (job.exitValue() != exitCode) {
      throw new IllegalStateException(command + " failed; see " + sides.errors());
    }
    return peak / 1048576.0;
  }

  private static long residentBytes(ProcessHandle process) {
    try {
      return Files.readAllLines(Path.of("/proc/" + process.pid() + "/status")).stream()
          .filter(line -> line.startsWith("RssAnon:") || line.startsWith("RssShmem:"))
          .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")) << 10)
          .sum();
    } catch (IOException ended) {
      return 0;
    }
  }
}
