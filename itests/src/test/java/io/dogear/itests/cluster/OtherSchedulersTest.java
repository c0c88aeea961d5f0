package io.dogear.itests.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.recovery.check.Harness;
import io.dogear.recovery.check.Job;
import io.dogear.recovery.check.Result;
import io.dogear.recovery.check.Run;
import io.dogear.recovery.control.ProcessId;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * PBS, LSF and Flux, as stand-ins for the variables and commands that their manuals describe. The
 * hosts and the MPI are real. Each job has three slots on the host a and one on b.
 */
@Tag("cluster")
class OtherSchedulersTest {
  /**
   * Starts tasks as flux run does, with the PMI-1 wire protocol, which MPICH's mpirun speaks too.
   */
  private static final String FLUX =
      """
      case "$*" in
        'getattr security.owner') id -u ;;
        'resource list -s up -n -o {ncores} {nodelist}') printf '3 a\\n1 b\\n' ;;
        'job timeleft') echo 3600 ;;
        'run --nodes=2 --setopt=exit-timeout=none -n 4 '*)
          shift 5
          exec mpirun.mpich -hosts a:3,b:1 -n 4 sh -c 'FLUX_TASK_RANK=$PMI_RANK exec "$@"' sh "$@" ;;
        *) exit 1 ;;
      esac
      """;

  @TempDir Path home;
  private Hosts hosts;
  private Path bin;

  @BeforeEach
  void boot() throws IOException {
    hosts = new Hosts(home, "a", "b");
    bin = Files.createDirectory(home.resolve("bin"));
    hosts.set("PATH=" + bin + ":/usr/sbin:/usr/bin:/sbin:/bin");
    command("mpirun", "exec " + NativeMpi.OPEN_MPI_4.mpirun + " \"$@\"");
    RelayJob.hold(home, 1);
  }

  @AfterEach
  void shutDown() {
    hosts.close();
  }

  @Test
  void pbsIsAskedAgainIfItsServerIsBusy() throws IOException {
    enterPbs();
    command(
        "qstat",
        """
        [ "$*" = '-f 7.server' ] && ! mkdir "$0.asked" || exit 1
        printf 'Job Id: 7.server\\n    job_state = R\\n    Resource_List.walltime = 01:00:00\\n'
        """);

    try (Job job = job()) {
      Run run = startOnBothHosts(job);
      // Three ranks on a host get the least share, and a rank alone gets 70%.
      assertThat(commandOf(job, 0)).contains("-XX:MaxRAMPercentage=25");
      assertThat(commandOf(job, 3)).contains("-XX:MaxRAMPercentage=70");
      assertThat(finish(job, run).err()).containsOnlyOnce("PBS's time limit is unknown");
    }
  }

  @Test
  void lsfGivesItsHostsAndTimeLimit() throws IOException {
    hosts.set("LSB_JOBID=7", "LSB_JOBINDEX=0", "LSB_MCPU_HOSTS=a 3 b 1 ");
    command("bjobs", "echo '0:59 L|60.0/a|3 second(s)'");

    try (Job job = job()) {
      assertThat(finish(job, startOnBothHosts(job)).err()).doesNotContain("warning");
    }
  }

  @Test
  void fluxStartsTheRanksItself() throws IOException {
    hosts.set("FLUX_URI=local://" + home);
    command("flux", FLUX);

    try (Job job = job()) {
      assertThat(finish(job, startOnBothHosts(job)).err()).doesNotContain("warning");
    }
  }

  @Test
  void aJobOnSeveralHostsWithNoUsableMpirunIsRefused() throws IOException {
    enterPbs();
    command("mpirun", "exit 1");

    try (Job job = job()) {
      assertThat(job.run().expect(2).err()).contains("PBS job has 2 hosts", "--launcher local");
    }
  }

  private void enterPbs() throws IOException {
    Path nodes = Files.writeString(home.resolve("nodes"), "a\na\na\nb\n");
    hosts.set("PBS_JOBID=7.server", "PBS_NODEFILE=" + nodes);
  }

  private void command(String name, String text) throws IOException {
    Hosts.script(bin.resolve(name), "#!/bin/sh\n" + text);
  }

  private Job job() {
    return Harness.through(RelayJob.in(home), hosts.enter(Hosts.LOGIN));
  }

  private static Run startOnBothHosts(Job job) {
    Run run = job.start();
    run.await("running");
    assertThat(RelayJob.hostsOf(job)).containsExactly("a", "a", "a", "b");
    Await.until("the time limit", () -> Harness.status(job).progress().timeLeft() != null);
    assertThat(Harness.status(job).progress().timeLeft())
        .isBetween(Duration.ofMinutes(45), Duration.ofHours(1));
    return run;
  }

  private Result finish(Job job, Run run) throws IOException {
    RelayJob.release(home, 1);
    Result result = run.awaitExit().expect(0);
    assertThat(job.output(3)).contains("round 7");
    return result;
  }

  private String commandOf(Job job, int rank) {
    ProcessId process = Harness.status(job).ranks().get(rank).process();
    return hosts.shell(process.host(), "cat /proc/" + process.pid() + "/cmdline");
  }
}
