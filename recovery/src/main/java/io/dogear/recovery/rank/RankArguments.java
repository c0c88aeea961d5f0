package io.dogear.recovery.rank;

import io.dogear.base.thread.ServiceThreads;
import io.dogear.messaging.transport.Transport;
import io.dogear.messaging.transport.shm.ShmTransport;
import io.dogear.recovery.control.AttemptFiles;
import io.dogear.recovery.control.AttemptSpec;
import java.nio.file.Path;
import java.util.List;

/**
 * What a launcher tells one rank, as the arguments of {@link RankMain}.
 *
 * @param memory the locator of the host's shared memory, or else a {@link ClusterLink.Route}
 * @param scratch a private local directory, which the rank removes if its parent dies
 * @param parent the process that the rank must not outlive
 */
public record RankArguments(
    AttemptFiles files, int rank, String memory, Path scratch, long parent) {
  /** The command-line form. */
  public List<String> toArguments() {
    return List.of(
        files.directory().toString(),
        Integer.toString(rank),
        memory,
        scratch.toString(),
        Long.toString(parent));
  }

  static RankArguments fromArguments(String[] arguments) {
    return new RankArguments(
        new AttemptFiles(Path.of(arguments[0])),
        Integer.parseInt(arguments[1]),
        arguments[2],
        Path.of(arguments[3]),
        Long.parseLong(arguments[4]));
  }

  boolean isOnCluster() {
    return ClusterLink.Route.fromArgument(memory) != null;
  }

  boolean termStops() {
    ClusterLink.Route route = ClusterLink.Route.fromArgument(memory);
    return route == null || route.termStops();
  }

  Transport connect(AttemptSpec attempt, Reporter reporter, RankExit exit, ServiceThreads threads) {
    ClusterLink.Route route = ClusterLink.Route.fromArgument(memory);
    return route == null
        ? new ShmTransport(memory, rank, attempt.ranks())
        : new ClusterLink(this, attempt, reporter, exit, threads).connect(route);
  }
}
