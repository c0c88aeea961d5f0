package io.dogear.itests.cluster;

import static io.dogear.itests.cluster.Hosts.LOGIN;
import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.recovery.check.Harness;
import io.dogear.recovery.check.Job;
import io.dogear.recovery.check.Run;
import io.dogear.recovery.control.ProcessId;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A job on {@link MooseFs}, whose hosts each have their own caches. */
@Tag("cluster")
class NetworkFileSystemTest {
  private static final int RANKS = 3;
  private static final String RESULTS = "cksum log-* table-* latest-* step-* output/rank-*.out";

  @TempDir Path home;
  private Path work;

  /** The job directory is always on the network. The program's files are in the given directory. */
  @ParameterizedTest
  @CsvSource({"net, false", "local, true"})
  void aJobEndsWithTheUnbrokenFilesAfterKillsRequestsAndATakeover(
      String files, boolean cachesAbsence) throws IOException {
    try (Hosts hosts = new Hosts(home, "a", "b", "c");
        Job job = new Job(home, RANKS, FileKeeper.class, home.toString())) {
      Path local = Files.createDirectory(home.resolve("unbroken"));
      job.workingIn(local).in(local.resolve("job"));
      job.startOnConsole("--output", "output").awaitExit().expect(0);
      Path net = MooseFs.mount(hosts, home, cachesAbsence, LOGIN, "a", "b", "c");
      work = Files.createDirectories(home.resolve(files));
      job.in(net.resolve("job")).with("--output", "output");
      RelayJob.hold(home, 1, 2, 4, 5, 6);

      Run run =
          on(hosts, LOGIN, job).startOnConsole("--launcher", NativeMpi.MPICH_4.on("a:1,b:1,c:1"));
      awaitRound(run, hosts, 1);
      on(hosts, "b", job).command("checkpoint", "--name", "early").expect(0);
      look(hosts);
      RelayJob.release(home, 1);
      awaitRound(run, hosts, 2);
      kill(hosts, job, 1);
      run.await("resuming");
      run.await("running");

      RelayJob.release(home, 2);
      awaitRound(run, hosts, 4);
      on(hosts, "a", job).command("checkpoint").expect(0);
      look(hosts);
      RelayJob.release(home, 4);
      awaitRound(run, hosts, 5);
      if (Boolean.getBoolean("dogear.full")) {
        hosts.kill("c");
        assertThat(run.await("hosts-lost").getArray("lost")).containsExactly("c");
      } else {
        kill(hosts, job, 2);
        run.await("resuming");
      }
      run.await("running");

      RelayJob.release(home, 5);
      awaitRound(run, hosts, 6);
      on(hosts, "b", job).command("checkpoint", "--stop").expect(0);
      run.awaitExit().expect(75);
      on(hosts, "b", job).command("verify").expect(0);
      RelayJob.release(home, 6);
      on(hosts, "b", job).startOnConsole().awaitExit().expect(0);

      assertThat(numbers(job, "resuming")).hasSize(3).isEqualTo(numbers(job, "committed"));
      assertThat(job.events("declined")).isEmpty();
      assertThat(hosts.shell(LOGIN, "cd " + files + "; " + RESULTS))
          .isEqualTo(hosts.shell(LOGIN, "cd unbroken; " + RESULTS));
    }
  }

  private static List<Integer> numbers(Job job, String event) {
    return job.events(event).stream().map(each -> each.getInt("checkpoint")).distinct().toList();
  }

  /** Fills the supervisor's caches with what will soon be out of date, as a user's look would. */
  private static void look(Hosts hosts) {
    hosts.shell(LOGIN, "cd net; ls -lR step-0-2 step-1-5 . || true");
  }

  private static void kill(Hosts hosts, Job job, int rank) {
    ProcessId process = Harness.status(job).ranks().get(rank).process();
    hosts.shell(process.host(), "kill -s KILL " + process.pid());
  }

  private Job on(Hosts hosts, String host, Job job) {
    List<String> gateway = hosts.enter(host);
    gateway.addAll(List.of("env", "-C", work.toString()));
    return Harness.through(job, gateway);
  }

  private void awaitRound(Run run, Hosts hosts, int round) {
    String count = "grep -lsx 'round " + round + "' " + work + "/output/rank-*.out | wc -l";
    run.until("round " + round, () -> hosts.shell(LOGIN, count).equals("" + RANKS));
  }
}
