package io.dogear.itests.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.recovery.check.Harness;
import io.dogear.recovery.check.Job;
import io.dogear.recovery.check.JsonMap;
import io.dogear.recovery.check.Run;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Tag("cluster")
class HostFailureTest {
  static final String LEASE = System.getProperty("dogear.lease", "8s");

  @TempDir Path home;

  @ParameterizedTest
  @EnumSource(names = {"OPEN_MPI_4", "MPICH_4"})
  void aJobOutlivesADeadHostAndACutLink(NativeMpi mpi) throws IOException {
    RelayJob.hold(home, 1, 5);
    try (Hosts hosts = new Hosts(home, "a", "b", "c");
        Job job = Harness.through(RelayJob.in(home), hosts.enter(Hosts.LOGIN))) {
      Run run = job.start("--launcher", mpi.on("a:2,b:1,c:1"), "--lease", LEASE);
      run.until("round 1", () -> RelayJob.allHaveSent(job, 1));
      Harness.through(job, hosts.enter("b")).command("checkpoint").expect(0);
      assertThat(run.await("committed").getLong("inFlight")).isGreaterThan(800);
      assertThat(job.command("status", "--json").expect(0).json().getArray("ranks"))
          .extracting(rank -> ((JsonMap) rank).getString("host"))
          .containsExactly("a", "a", "b", "c");

      hosts.kill("c");
      assertThat(run.await("hosts-lost").getArray("lost")).containsExactly("c");
      RelayJob.release(home, 1);
      run.await("running");
      run.until("round 5", () -> RelayJob.allHaveSent(job, 5));
      assertThat(hostsOf(job)).containsExactly("a", "a", "b", "b");
      job.checkpoint();

      hosts.cut("b");
      assertThat(run.await("hosts-lost").getArray("hosts")).containsExactly("a");
      RelayJob.release(home, 5);
      run.awaitExit().expect(0);

      assertThat(job.outputs()).isEqualTo(RelayJob.unbroken(home));
      assertThat(job.events("resuming")).extracting(e -> e.getInt("checkpoint")).contains(1, 2);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"OPEN_MPI_4", "MPICH_4"})
  void aHostThatOnlyTheLauncherReachesIsDropped(NativeMpi mpi) throws IOException {
    RelayJob.hold(home, 1);
    try (Hosts hosts = new Hosts(home, "a", "b", "c");
        Job job = Harness.through(RelayJob.in(home), hosts.enter(Hosts.LOGIN))) {
      Run run = job.start("--launcher", mpi.on("a:2,b:1,c:1"), "--lease", LEASE);
      run.until("round 1", () -> RelayJob.allHaveSent(job, 1));
      job.checkpoint();

      hosts.isolate("b");
      assertThat(run.await("hosts-lost").getArray("lost")).containsExactly("b");
      RelayJob.release(home, 1);
      run.awaitExit().expect(0);

      assertThat(job.outputs()).isEqualTo(RelayJob.unbroken(home));
    }
  }

  @Test
  void aRankThatWakesOnALostHostHaltsAndTouchesNoCheckpoint() throws IOException {
    RelayJob.hold(home, 1, 5);
    try (Hosts hosts = new Hosts(home, "a", "b");
        Job job = Harness.through(RelayJob.in(home), hosts.enter(Hosts.LOGIN))) {
      Run run = job.start("--launcher", NativeMpi.MPICH_4.on("a:3,b:1"), "--lease", LEASE);
      run.await("running");
      run.until("round 1", () -> RelayJob.allHaveSent(job, 1));
      job.checkpoint();
      long sleeper = Harness.status(job).ranks().getLast().process().pid();
      hosts.freeze("b");
      run.await("fencing");
      RelayJob.release(home, 1);
      run.await("running");
      run.until("round 5", () -> RelayJob.allHaveSent(job, 5));
      job.checkpoint();
      String before = checkpointFiles(hosts, job);

      hosts.shell("b", "kill -s CONT " + sleeper);
      String state = "cut -d ' ' -f 3 /proc/" + sleeper + "/stat";
      run.until("the old rank to halt", () -> hosts.shell("b", state).equals("Z"));

      assertThat(checkpointFiles(hosts, job)).contains("rank-3").isEqualTo(before);
      RelayJob.release(home, 5);
      run.awaitExit().expect(0);
      assertThat(job.outputs()).isEqualTo(RelayJob.unbroken(home));
    }
  }

  @Test
  void ranksEndWhenTheirSupervisorIsKilledAndAnotherHostTakesOver() throws IOException {
    RelayJob.hold(home, 3);
    try (Hosts hosts = new Hosts(home, "a", "b");
        Job job = Harness.through(RelayJob.in(home), hosts.enter(Hosts.LOGIN))) {
      Run run = job.start("--launcher", NativeMpi.OPEN_MPI_4.on("a:2,b:2"), "--lease", LEASE);
      run.await("running");
      run.until("round 3", () -> RelayJob.allHaveSent(job, 3));
      job.checkpoint();
      String exists = "test -e /proc/" + Harness.status(job).ranks().getLast().process().pid();
      hosts.shell("b", exists);

      run.process().destroyForcibly();
      Await.until("rank 3 to halt", () -> hosts.run("b", List.of("sh", "-c", exists)).code() != 0);
      RelayJob.release(home, 3);
      Harness.through(job, hosts.enter("a")).run().expect(0);

      assertThat(job.events("resuming")).hasSize(1);
      assertThat(job.outputs()).isEqualTo(RelayJob.unbroken(home));
    }
  }

  private static List<String> hostsOf(Job job) {
    return Harness.status(job).ranks().stream().map(rank -> rank.process().host()).toList();
  }

  private static String checkpointFiles(Hosts hosts, Job job) {
    return hosts.shell(
        Hosts.LOGIN,
        "cd '" + job.directory() + "'; find checkpoints epochs -type f -exec cksum {} + | sort");
  }
}
