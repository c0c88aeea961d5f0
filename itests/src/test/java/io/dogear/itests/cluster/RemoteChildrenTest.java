package io.dogear.itests.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.itests.operating.Spawner;
import io.dogear.recovery.check.Harness;
import io.dogear.recovery.check.Job;
import io.dogear.recovery.check.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Tag("cluster")
class RemoteChildrenTest {
  @TempDir Path home;

  /** The pids that a host's daemons have there. */
  private static List<String> daemonsOn(Hosts hosts, String host) {
    return hosts.shell(host, "pgrep -fx 'sleep 600' || true").lines().toList();
  }

  @ParameterizedTest
  @EnumSource(names = {"OPEN_MPI_4", "MPICH_4"})
  void daemonsOnOtherHostsEndWithTheirAttemptAndOutliveAFinishedJob(NativeMpi mpi)
      throws IOException {
    try (Hosts hosts = new Hosts(home, "a", "b");
        Job job = Harness.through(new Job(home, 2, Spawner.class), hosts.enter(Hosts.LOGIN))) {
      Run run = job.start("--launcher", mpi.on("a:1,b:1"));
      run.until(
          "both daemons",
          () -> !daemonsOn(hosts, "a").isEmpty() && !daemonsOn(hosts, "b").isEmpty());
      List<String> firstOnA = daemonsOn(hosts, "a");
      List<String> firstOnB = daemonsOn(hosts, "b");
      run.await("running");
      hosts.shell("b", "kill -s KILL " + Harness.status(job).ranks().getLast().process().pid());
      run.await("from-zero");
      assertThat(daemonsOn(hosts, "a")).doesNotContainAnyElementsOf(firstOnA);
      assertThat(daemonsOn(hosts, "b")).doesNotContainAnyElementsOf(firstOnB);

      Files.createFile(home.resolve("go"));
      run.awaitExit().expect(0);
      assertThat(daemonsOn(hosts, "a")).hasSize(1);
      assertThat(daemonsOn(hosts, "b")).hasSize(1);
    }
  }
}
