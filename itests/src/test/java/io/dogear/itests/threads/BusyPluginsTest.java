package io.dogear.itests.threads;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.recovery.check.Job;
import io.dogear.recovery.check.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BusyPluginsTest {
  @TempDir Path home;

  @Test
  @Tag("slow")
  void threadsInThePluginsOfTwoLoadersGoOnAfterTwoKills() throws IOException {
    try (Job job = new Job(home, 1, BusyPlugins.class)) {
      Run run = job.start();
      run.until("all threads", () -> job.errors(0).contains(Intermission.BEGUN));
      for (int kill = 1; kill <= 2; kill++) {
        int resumed = kill;
        job.checkpoint();
        assertThat(run.killRank(0)).isTrue();
        run.until("the restart", () -> job.events("resuming").size() == resumed);
        run.until("the resumed rank", () -> job.events("running").size() > resumed);
      }
      Files.createFile(home.resolve(Intermission.FILE));
      run.awaitExit().expect(0);

      assertThat(job.outputs()).containsExactly("[isolated: true, child first: true]\n");
      assertThat(job.events("declined")).isEmpty();
    }
  }
}
