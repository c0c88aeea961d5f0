package io.dogear.itests.operating;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.recovery.check.Job;
import io.dogear.recovery.check.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Jobs that lose their heap or their directory. */
class OwnFailuresTest {
  @TempDir Path home;

  @Test
  void aCheckpointWithNoRoomIsDeclinedAndAProgramWithNoRoomIsToldOfTheOption() {
    try (Job job = new Job(home, 1, HeapFiller.class)) {
      assertThat(job.run("-J-Xmx64m").expect(1).err())
          .contains("rank 0 ran out of memory", "MiB is full; give it more with -J-Xmx");
      assertThat(job.output(0).lines())
          .satisfiesExactly(
              line -> assertThat(line).contains("out of memory while it was being saved", "-J-Xmx"),
              line -> assertThat(line).isEqualTo("received 5 to 5"),
              line -> assertThat(line).isEqualTo("committed"));
      assertThat(job.events("launched")).hasSize(1);
    }
  }

  @Test
  void aJobWhoseDirectoryIsTakenAwaySaysSo() throws IOException {
    try (Job job = new Job(home, 2, Misbehaving.class, "compute")) {
      Run run = job.start();
      run.await("running");
      Files.move(job.directory(), home.resolve("elsewhere"));

      assertThat(run.awaitExit().expect(1).err())
          .contains(job.directory() + " was deleted or moved")
          .doesNotContain("another supervisor", "killed by signal");
      assertThat(job.directory()).doesNotExist();
    }
  }
}
