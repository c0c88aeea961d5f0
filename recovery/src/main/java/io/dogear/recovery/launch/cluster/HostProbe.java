package io.dogear.recovery.launch.cluster;

import io.dogear.recovery.launch.RankJvm;
import io.dogear.store.disk.PrivateFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.stream.Gatherers;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Finds out which hosts can still take part in a job.
 *
 * @param launcher gives the command that runs a task once on each of some hosts
 * @param directory the next attempt's directory, which every host must see
 * @param timeout how long a host has to answer
 */
record HostProbe(
    BiFunction<List<String>, List<String>, ProcessBuilder> launcher,
    Path directory,
    Duration timeout) {
  private static final int AT_ONCE = 32;

  /** The hosts on which the launcher can start a process that sees the directory. */
  List<String> answering(List<String> hosts) throws IOException {
    List<String> task = List.of("/bin/ls", directory.toString());
    List<Boolean> answered =
        succeed(hosts.stream().map(host -> launcher.apply(task, List.of(host))).toList(), timeout);
    return IntStream.range(0, hosts.size()).filter(answered::get).mapToObj(hosts::get).toList();
  }

  /**
   * The hosts that can reach a neighbour in the list through the native MPI, whose network need not
   * be the launcher's. If one of two hosts is cut off, neither can.
   */
  List<String> linked(List<String> hosts, String library) throws IOException {
    // Two JVMs have to start, and the library.
    Duration time = timeout.multipliedBy(2);
    Path met = directory.resolve("links");
    PrivateFiles.makeDirectories(met);
    List<String> java = RankJvm.java(System.getProperty("java.class.path"));
    java.addAll(List.of(LinkProbe.class.getName(), Long.toString(time.toMillis())));
    List<String> script =
        ShellScripts.install(
            met, "probe", Map.of("mpi_library", library, "jvm_command", ShellWords.quoteAll(java)));
    int count = hosts.size();
    List<ProcessBuilder> probes = new ArrayList<>();
    for (int link = 0; link < count; link++) {
      probes.add(
          launcher.apply(
              Stream.concat(script.stream(), Stream.of(Integer.toString(link))).toList(),
              List.of(hosts.get(link), hosts.get((link + 1) % count))));
    }
    // A library may fail as it shuts down, so the files count and not the exit codes.
    List<Boolean> _ = succeed(probes, time);
    List<Path> files = PrivateFiles.list(met);
    return IntStream.range(0, count)
        .filter(
            host ->
                IntStream.of(host, (host + count - 1) % count)
                    .anyMatch(link -> files.contains(met.resolve(Integer.toString(link)))))
        .mapToObj(hosts::get)
        .toList();
  }

  /** Whether each command ends well and in time. */
  static List<Boolean> succeed(List<ProcessBuilder> commands, Duration time) throws IOException {
    List<Boolean> results = new ArrayList<>();
    for (List<ProcessBuilder> batch :
        commands.stream().gather(Gatherers.windowFixed(AT_ONCE)).toList()) {
      List<Process> probes = new ArrayList<>();
      for (ProcessBuilder command : batch) {
        probes.add(command.redirectOutput(ProcessBuilder.Redirect.DISCARD).start());
      }
      long deadline = System.nanoTime() + time.toNanos();
      for (Process probe : probes) {
        results.add(
            SiteCommand.ends(probe, Duration.ofNanos(deadline - System.nanoTime()))
                && probe.exitValue() == 0);
      }
      probes.forEach(SiteCommand::end);
    }
    return results;
  }
}
