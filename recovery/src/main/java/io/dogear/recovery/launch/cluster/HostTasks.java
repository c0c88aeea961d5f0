package io.dogear.recovery.launch.cluster;

import io.dogear.recovery.launch.RankJvm;
import io.dogear.recovery.rank.DiskCollector;
import io.dogear.store.disk.PrivateFiles;
import io.dogear.store.disk.RetryingFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.LongSupplier;

/**
 * Does the work on the hosts' own disks that comes when no rank is running.
 *
 * @param launcher gives the command that runs a task once on each of some hosts
 * @param directory an empty directory that every host sees
 * @param library the native MPI's library, or ""
 */
record HostTasks(
    BiFunction<List<String>, List<String>, ProcessBuilder> launcher,
    Path directory,
    String library) {
  /** How long a host has to answer, or to remove its files. */
  static final Duration PATIENCE = Duration.ofSeconds(30);

  /** For a host that has been given up before. */
  private static final Duration LAST_TRY = Duration.ofSeconds(5);

  /** A JVM starts and checks its files first, and NFS may show a file's old size for a minute. */
  private static final Duration MIN_STALL = Duration.ofMinutes(2);

  private static final String REMOVE = "rm -rf -- \"$1\" && : >\"$2/$(uname -n)\"";

  /**
   * Runs one {@link DiskCollector} on each host. The files that they leave show how that went. A
   * copy may take any time, as long as it does not stand still for the timeout.
   */
  void collect(Path order, Path target, List<String> hosts, Duration timeout) throws IOException {
    List<String> java = RankJvm.java(System.getProperty("java.class.path"));
    java.addAll(List.of("-XX:+UseSerialGC", DiskCollector.class.getName(), order.toString()));
    Process collectors =
        launcher.apply(script(java), hosts).redirectOutput(ProcessBuilder.Redirect.DISCARD).start();
    try {
      Duration patience = timeout.compareTo(MIN_STALL) < 0 ? MIN_STALL : timeout;
      awaitWhileGrowing(collectors, () -> bytesIn(target), patience);
    } finally {
      SiteCommand.end(collectors);
    }
  }

  /** Waits until a process ends, or its work has not grown for so long. */
  static void awaitWhileGrowing(Process process, LongSupplier work, Duration patience) {
    for (long before = 0; !SiteCommand.ends(process, patience); ) {
      long now = work.getAsLong();
      if (now == before) {
        return;
      }
      before = now;
    }
  }

  private static long bytesIn(Path directory) {
    return PrivateFiles.list(directory).stream().mapToLong(file -> file.toFile().length()).sum();
  }

  /** Removes a directory from these hosts, and returns the own names of those that have done so. */
  List<String> remove(Path root, List<String> hosts, List<String> lostHosts) throws IOException {
    Path receipts = directory.resolve("removed");
    PrivateFiles.makeDirectories(receipts);
    List<String> task =
        script(List.of("/bin/sh", "-c", REMOVE, "sh", root.toString(), receipts.toString()));
    oneByOne(task, lostHosts, LAST_TRY);
    // One host that is down fails the command for all.
    if (!HostProbe.succeed(List.of(launcher.apply(task, hosts)), PATIENCE).getFirst()) {
      oneByOne(task, hosts, PATIENCE);
    }
    return RetryingFiles.INSTANCE.list(receipts);
  }

  private void oneByOne(List<String> task, List<String> hosts, Duration timeout)
      throws IOException {
    List<Boolean> _ =
        HostProbe.succeed(
            hosts.stream().map(host -> launcher.apply(task, List.of(host))).toList(), timeout);
  }

  private List<String> script(List<String> command) throws IOException {
    return ShellScripts.install(
        directory,
        "task",
        Map.of("mpi_library", library, "task_command", ShellWords.quoteAll(command)));
  }
}
