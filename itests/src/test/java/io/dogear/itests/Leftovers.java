package io.dogear.itests;

import io.dogear.store.disk.PrivateFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** Finds what a job still holds. */
public final class Leftovers {
  private Leftovers() {}

  /** Whether a process is alive, and more than an exit code that nobody has collected. */
  public static boolean runs(ProcessHandle process) {
    return process.isAlive() && process.info().command().isPresent();
  }

  /** Those of these processes that still run after a minute. They are then killed. */
  public static List<ProcessHandle> outlasting(List<ProcessHandle> processes) {
    for (int i = 0; i < 6000 && processes.stream().anyMatch(Leftovers::runs); i++) {
      LockSupport.parkNanos(10_000_000);
    }
    List<ProcessHandle> left = processes.stream().filter(Leftovers::runs).toList();
    left.forEach(ProcessHandle::destroyForcibly);
    return left;
  }

  /** What a process's descriptors lead to. */
  public static List<String> descriptors(long pid) {
    List<String> targets = new ArrayList<>();
    for (Path descriptor : PrivateFiles.list(Path.of("/proc/" + pid + "/fd"))) {
      try {
        targets.add(Files.readSymbolicLink(descriptor).toString());
      } catch (IOException closedMeanwhile) {
        // Then it is not held.
      }
    }
    return targets;
  }

  /** The size of all files below a path. */
  public static long bytes(Path tree) {
    return tree.toFile().length()
        + PrivateFiles.list(tree).stream().mapToLong(Leftovers::bytes).sum();
  }
}
