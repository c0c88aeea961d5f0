package io.dogear.itests.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.grack.nanojson.JsonObject;
import io.dogear.recovery.check.Harness;
import io.dogear.recovery.check.Job;
import io.dogear.recovery.check.Run;
import io.dogear.recovery.control.AttemptFiles;
import io.dogear.recovery.control.JobFiles;
import io.dogear.recovery.control.RankReport;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Measures what a job of 32 ranks on 8 hosts asks of the network and of the job directory. */
@Tag("cluster")
class ScaleTest {
  private static final List<String> HOSTS = List.of("a", "b", "c", "d", "e", "f", "g", "h");
  private static final int PER_HOST = 4;
  private static final int RANKS = PER_HOST * HOSTS.size();

  /** The ranks at the distances 1, 2, 4, 8 and 16. All pairs would need 28 on other hosts. */
  private static final int MOST_PEERS = 9;

  @TempDir Path home;

  /** MPICH on UCX is left out, since its own {@code MPI_Init} connects all pairs of ranks. */
  @Test
  void aRankConnectsToFewOthersAndOneRankOfEachHostUsesTheControlFiles() throws IOException {
    NativeMpi mpi = NativeMpi.OPEN_MPI_4;
    RelayJob.hold(home, 1, 2);
    Job ring = new Job(home, RANKS, ClusterRing.class, home.toString());
    try (Hosts hosts = new Hosts(home, HOSTS.toArray(String[]::new));
        Job job = Harness.through(ring.within(Duration.ofMinutes(10)), hosts.enter(Hosts.LOGIN))) {
      String slots = HOSTS.stream().map(h -> h + ":" + PER_HOST).collect(Collectors.joining(","));
      Run run = job.start("--launcher", mpi.on(slots), "--lease", "5m", "--every", "never");
      run.await("running");
      run.until("all to send", () -> job.outputs().stream().allMatch(out -> out.contains("sent")));
      int atStart = mostConnections(hosts);
      int openedAtStart = connectionsOpened(hosts);
      AttemptFiles files = attemptOf(job);
      run.until("the relays", () -> followers().allMatch(rank -> isRelayed(files, rank)));

      Map<Long, Long> orderReads = orderReadsOn(hosts, "b");
      DirectoryTraffic traffic = new DirectoryTraffic(files.directory());
      try (traffic) {
        run.until("two seconds of pulses", () -> traffic.writesOf("pulse") >= 4);
        run.until("a read of the orders", () -> !orderReadsOn(hosts, "b").equals(orderReads));
        Map<Long, Long> later = orderReadsOn(hosts, "b");
        later.entrySet().removeAll(orderReads.entrySet());
        assertThat(orderReads).hasSize(PER_HOST);
        assertThat(later).as("the ranks of a host that read the orders").hasSize(1);
        job.checkpoint();
      }
      assertThat(run.await("committed").getLong("inFlight")).isEqualTo(RANKS);
      List<String> relays =
          IntStream.range(0, HOSTS.size()).mapToObj(host -> "rank-" + host * PER_HOST).toList();
      assertThat(reportsAmong(traffic.writes)).containsExactlyInAnyOrderElementsOf(relays);
      assertThat(reportsAmong(traffic.reads)).containsExactlyInAnyOrderElementsOf(relays);
      int afterCheckpoint = mostConnections(hosts);

      RelayJob.release(home, 1);
      run.until("long waits in Finalize", () -> longWaitsInFinalize(job) == RANKS - 1);
      int inFinalize = mostConnections(hosts);
      int openedInFinalize = connectionsOpened(hosts);
      RelayJob.release(home, 2);
      run.awaitExit().expect(0);
      int opened = connectionsOpened(hosts);

      System.out.printf(
          "%s: the most connections of a rank to other hosts: %d at the start, %d after a checkpoint, %d in Finalize; dialled in all: %d at the start, %d in Finalize, %d at the end; reads %s; writes %s%n",
          mpi,
          atStart,
          afterCheckpoint,
          inFinalize,
          openedAtStart,
          openedInFinalize,
          opened,
          traffic.reads,
          traffic.writes);
      assertThat(List.of(afterCheckpoint, inFinalize)).allMatch(n -> n > 0 && n <= MOST_PEERS);
      // Both ends of a pair may dial at once. The launcher's own connections are made at the start.
      assertThat(opened - openedAtStart).isLessThanOrEqualTo(RANKS * MOST_PEERS);
      assertThat(job.output(5)).isEqualTo("sent\ngot 4\n");
      assertThat(job.events("restarting")).isEmpty();
    }
  }

  private static AttemptFiles attemptOf(Job job) throws IOException {
    try (Stream<Path> attempts = Files.list(new JobFiles(job.directory()).attempts())) {
      return new AttemptFiles(attempts.findFirst().orElseThrow());
    }
  }

  private static IntStream followers() {
    return IntStream.range(0, RANKS).filter(rank -> rank % PER_HOST != 0);
  }

  /** Whether the rank has made beats that are not in its own file. */
  private static boolean isRelayed(AttemptFiles files, int rank) {
    JsonObject first = files.report(rank - rank % PER_HOST).poll();
    JsonObject own = files.report(rank).poll();
    RankReport carried = first == null ? null : new RankReport(first).carried(rank);
    return own != null && carried != null && carried.beat() > new RankReport(own).beat() + 2;
  }

  private static List<String> reportsAmong(Map<String, Integer> counts) {
    return counts.keySet().stream().filter(name -> name.startsWith("rank-")).toList();
  }

  private static long longWaitsInFinalize(Job job) {
    return Harness.status(job).ranks().stream()
        .flatMap(rank -> rank.threads().stream())
        .filter(thread -> "Finalize".equals(thread.call()) && thread.waited() != null)
        .filter(thread -> thread.waited().toSeconds() >= 2)
        .count();
  }

  /** By thread, how many reads the threads that poll the orders on a host have made. */
  private static Map<Long, Long> orderReadsOn(Hosts hosts, String host) {
    String script =
        """
        for name in $(grep -lsx dogear-orders /proc/[0-9]*/task/*/comm); do
          thread=${name%/comm}
          echo "${thread##*/} $(sed -n 's/^syscr: //p' "$thread/io")"
        done
        """;
    Map<Long, Long> reads = new HashMap<>();
    for (String line : hosts.shell(host, script).lines().toList()) {
      String[] words = line.split(" ", -1);
      reads.put(Long.valueOf(words[0]), Long.valueOf(words[1]));
    }
    return reads;
  }

  /** The most TCP connections that any one rank has to other compute hosts. */
  private static int mostConnections(Hosts hosts) {
    Pattern socket = Pattern.compile("(\\S+):\\d+ +(\\S+):\\d+ +users:\\(\\(\"java\",pid=(\\d+)");
    Map<String, Integer> byRank = new HashMap<>();
    for (String host : HOSTS) {
      socket
          .matcher(hosts.shell(host, "ss -Htnp state established"))
          .results()
          .filter(found -> !found.group(1).equals(found.group(2)))
          .forEach(found -> byRank.merge(host + found.group(3), 1, Integer::sum));
    }
    return byRank.values().stream().max(Integer::compare).orElse(0);
  }

  /** How many TCP connections the compute hosts have ever dialled, as their kernels count. */
  private static int connectionsOpened(Hosts hosts) {
    return HOSTS.stream().mapToInt(host -> connectionsOpened(hosts, host)).sum();
  }

  private static int connectionsOpened(Hosts hosts, String host) {
    List<String> rows = hosts.shell(host, "grep ^Tcp: /proc/net/snmp").lines().toList();
    int column = List.of(rows.get(0).split(" ", -1)).indexOf("ActiveOpens");
    return Integer.parseInt(rows.get(1).split(" ", -1)[column]);
  }
}
