package io.dogear.itests.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.recovery.check.Harness;
import io.dogear.recovery.check.Job;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("cluster")
class MigrationTest {
  /**
   * A little more than one round of {@link ClusterRelay}, so each leg stops somewhere else in one.
   */
  private static final int CALLS_PER_LEG = 450;

  @TempDir Path home;

  @Test
  void aCheckpointMovesBetweenMpisPlacementsAndOneHostWithTheSameBits() throws IOException {
    List<List<String>> legs = new ArrayList<>();
    legs.add(List.of("--launcher", NativeMpi.OPEN_MPI_4.on("a:2,b:1,c:1")));
    legs.add(List.of("--launcher", NativeMpi.MPICH_4.on("c:1,a:3")));
    legs.add(List.of());
    if (NativeMpi.OPEN_MPI_5.isProvided()) {
      legs.add(List.of("--launcher", NativeMpi.OPEN_MPI_5.on("b:1,c:2,a:1")));
      legs.add(List.of("--launcher", NativeMpi.MPICH_5.on("a:1,b:1,c:2")));
    }
    try (Hosts hosts = new Hosts(home, "a", "b", "c");
        Job job = Harness.through(RelayJob.in(home), hosts.enter(Hosts.LOGIN))) {
      for (int leg = 0; leg < legs.size(); leg++) {
        List<String> options = new ArrayList<>(legs.get(leg));
        options.addAll(List.of("--at", "0:" + (leg + 1) * CALLS_PER_LEG + ":stop"));
        job.run(options.toArray(String[]::new)).expect(75);
      }
      job.run("--launcher", NativeMpi.OPEN_MPI_4.on("b:4"), "--no-shm").expect(0);

      assertThat(job.outputs()).isEqualTo(RelayJob.unbroken(home));
      assertThat(job.events("resuming")).hasSameSizeAs(legs);
      assertThat(job.events("committed")).allMatch(event -> event.getLong("inFlight") > 0);
      assertThat(job.events("restarting")).isEmpty();
    }
  }
}
