package io.dogear.itests.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.recovery.check.Harness;
import io.dogear.recovery.check.Job;
import io.dogear.recovery.check.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Checkpoints and kills while a native MPI reads and writes the program's own buffers. */
@Tag("cluster")
class OffHeapExchangeTest {
  private static final boolean FULL = Boolean.getBoolean("dogear.full");
  private static final int KILLS = FULL ? 4 : 1;

  @TempDir Path home;

  static Stream<NativeMpi> mpis() {
    return Stream.of(NativeMpi.values()).filter(NativeMpi::isProvided).limit(FULL ? 6 : 2);
  }

  @ParameterizedTest
  @MethodSource("mpis")
  void noByteIsLostOrTornByACheckpointOrAKill(NativeMpi mpi) throws IOException {
    try (Hosts hosts = new Hosts(home, "a", "b");
        Job job = new Job(home, 2, OffHeapExchange.class, home.toString())) {
      var gateway = hosts.enter(Hosts.LOGIN);
      gateway.addAll(mpi.loaded());
      Run run = Harness.through(job, gateway).start("--launcher", mpi.on("a:1,b:1"));
      run.await("running");
      run.until("the exchange", () -> job.output(0).contains("under way"));
      for (int kill = 0; kill < KILLS; kill++) {
        job.checkpoint();
        job.checkpoint();
        var victim = Harness.status(job).ranks().get(kill % 2).process();
        hosts.shell(victim.host(), "kill -s KILL " + victim.pid());
        run.await("restarting");
        run.await("running");
      }
      Files.createFile(home.resolve("end"));
      run.awaitExit().expect(0);

      assertThat(job.events("restarting")).hasSize(KILLS);
      assertThat(job.events("resuming")).hasSize(KILLS);
      assertThat(job.outputs()).containsOnly("under way\nintact\n");
    }
  }
}
