package io.dogear.itests.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.recovery.check.Harness;
import io.dogear.recovery.check.Job;
import io.dogear.recovery.check.Result;
import io.dogear.recovery.check.Run;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

@Tag("cluster")
class LauncherTest {
  @TempDir Path home;
  private Hosts hosts;

  @BeforeEach
  void boot() throws IOException {
    hosts = new Hosts(home, "a", "b");
  }

  @AfterEach
  void shutDown() {
    hosts.close();
  }

  static Stream<NativeMpi> provided() {
    return Stream.of(
            NativeMpi.OPEN_MPI_4, NativeMpi.MPICH_4, NativeMpi.OPEN_MPI_5, NativeMpi.MPICH_5)
        .filter(NativeMpi::isProvided);
  }

  @ParameterizedTest
  @MethodSource("provided")
  void plainMpirunRunsTheJobAndSaysOnceThatItTakesNoCheckpoints(NativeMpi mpi) throws IOException {
    Result result =
        plain(mpi.on("a:2,b:2") + " -n 4", ClusterRelay.class, home.toString()).expect(0);

    assertThat(result.out().lines())
        .containsExactlyInAnyOrderElementsOf(
            String.join("", RelayJob.unbroken(home)).lines().toList());
    assertThat(result.err()).containsOnlyOnce("dogear run").doesNotContain("WARNING");
  }

  @ParameterizedTest
  @EnumSource(names = {"OPEN_MPI_4", "MPICH_4"})
  void anExceptionEndsAPlainJob(NativeMpi mpi) {
    Result result = plain(mpi.on("a:1,b:1") + " -n 2", ClusterEcho.class, "throw");

    assertThat(result.code()).isNotZero();
    assertThat(result.err()).contains("as it was told");
  }

  @ParameterizedTest
  @MethodSource("provided")
  void anAbortEndsTheJobWithItsCodeAndNoRestart(NativeMpi mpi) {
    try (Job job = echo("abort")) {
      Result result = job.run("--launcher", mpi.on("a:1,b:1")).expect(7);

      assertThat(result.err()).contains("rank 1 aborted the job with code 7");
      assertThat(job.events("restarting")).isEmpty();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"OPEN_MPI_4", "MPICH_4"})
  void textStaysTextAndOnlyRankZeroGetsTheInput(NativeMpi mpi) {
    String odd = "it's $HOME; : `x` \"*\"";
    try (Job job = echo(odd).in(home.resolve(odd))) {
      Result result =
          job.startOnConsole("--launcher", mpi.on("a:1,b:1"), "-J-Dunused=" + odd)
              .input("typed")
              .awaitExit()
              .expect(0);

      assertThat(result.out().lines())
          .containsExactlyInAnyOrder("0 1000 <" + odd + "> <typed>", "1 1000 <" + odd + "> <>");
    }
  }

  @Test
  void aKilledRankIsRestartedAndSigtermStopsTheJobAtACheckpoint() throws IOException {
    RelayJob.hold(home, 1);
    try (Job job = Harness.through(RelayJob.in(home), hosts.enter(Hosts.LOGIN))) {
      Run run = job.start("--launcher", NativeMpi.OPEN_MPI_4.on("a:2,b:2"));
      run.await("running");
      hosts.shell("b", "kill -s KILL " + Harness.status(job).ranks().getLast().process().pid());
      run.await("restarting");
      run.await("running");
      run.signal("TERM");
      run.awaitExit().expect(75);

      assertThat(job.events("restarting")).hasSize(1);
      assertThat(job.events("hosts-lost")).isEmpty();
      assertThat(hosts.shell("b", "ls /dev/shm")).doesNotContain("dogear");
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"OPEN_MPI_4", "MPICH_4"})
  void aSignalToEveryProcessOfTheJobStopsItAtACheckpoint(NativeMpi mpi) throws IOException {
    RelayJob.hold(home, 1);
    try (Job job = Harness.through(RelayJob.in(home), hosts.enter(Hosts.LOGIN))) {
      Run run = job.start("--launcher", mpi.on(Hosts.LOGIN + ":4"));
      run.await("running");
      // LSF ends a job with these two. The supervisor gets its signal only once a checkpoint has
      // shown that the launcher has neither ended the ranks nor begun to.
      long supervisor = Harness.status(job).owner().process().pid();
      for (String signal : List.of("INT", "TERM")) {
        ProcessHandle.of(supervisor)
            .orElseThrow()
            .descendants()
            .forEach(p -> Run.signal(signal, p));
        job.checkpoint();
      }
      run.signal("TERM");
      run.awaitExit().expect(75);

      assertThat(job.events("restarting")).isEmpty();
    }
  }

  @Test
  void aScriptedKillOnAnotherHostIsReportedAsAKill() {
    try (Job job = Harness.through(RelayJob.in(home), hosts.enter(Hosts.LOGIN))) {
      String launcher = NativeMpi.MPICH_4.on("a:2,b:2");
      Result result = job.run("--launcher", launcher, "--max-restarts=0", "--at", "0:3:kill=3");

      assertThat(result.expect(137).err()).contains("rank 3 was killed by signal 9");
    }
  }

  @Test
  void anotherMpisLibraryOrNoneIsRefusedAndRunsNothing() {
    try (Job job = echo("never")) {
      String launcher = NativeMpi.OPEN_MPI_4.on("a:1,b:1");
      assertThat(job.run("--launcher", launcher, "--mpi-library", "libmpich.so.12").expect(1).err())
          .contains("libmpich.so.12 does not belong to the launcher", "0 of 1");
      assertThat(job.run("--launcher", launcher, "--mpi-library", "/no/libmpi.so").expect(1).err())
          .contains("no MPI library could be loaded from [/no/libmpi.so]");
      assertThat(job.run("--launcher", launcher + " --no-such-option").expect(1).err())
          .contains("can't start the ranks");
      assertThat(job.outputs()).containsOnly("");
    }
  }

  private Job echo(String argument) {
    return Harness.through(new Job(home, 2, ClusterEcho.class, argument), hosts.enter(Hosts.LOGIN));
  }

  /** Runs a program with no JVM option of Dogear's, and the class path that a user would have. */
  private Result plain(String launcher, Class<?> main, String argument) {
    try (Job job = echo("")) {
      String dogear = Harness.launch(job, List.of("classpath")).awaitExit().expect(0).out().strip();
      List<String> words = new ArrayList<>(List.of(launcher.split(" ", -1)));
      words.add(System.getProperty("java.home") + "/bin/java");
      // These hosts share /tmp, where JVMs with one pid would want the same file.
      words.addAll(List.of("-XX:-UsePerfData", "-XX:TieredStopAtLevel=1"));
      words.addAll(List.of("-cp", dogear + ":" + Job.classPathOf(main), main.getName(), argument));
      return hosts.run(Hosts.LOGIN, words);
    }
  }
}
