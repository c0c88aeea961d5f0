package io.dogear.itests.operating;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.itests.Leftovers;
import io.dogear.recovery.check.Job;
import io.dogear.recovery.check.Run;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ChildProcessTest {
  @TempDir Path home;
  private final List<ProcessHandle> daemons = new ArrayList<>();

  @AfterEach
  void endDaemons() {
    daemons.forEach(ProcessHandle::destroyForcibly);
  }

  private ProcessHandle nextDaemon(Run run) {
    run.until("another daemon", () -> pids().size() > daemons.size());
    daemons.add(ProcessHandle.of(Long.parseLong(pids().get(daemons.size()))).orElseThrow());
    return daemons.getLast();
  }

  private List<String> pids() {
    try {
      Path file = home.resolve("daemons");
      return Files.exists(file) ? Files.readAllLines(file) : List.of();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Test
  void aRanksDaemonEndsWithAKilledRankOrSupervisorAndOutlivesAFinishedJob() throws IOException {
    try (Job job = new Job(home, 1, Spawner.class)) {
      Run run = job.start();
      ProcessHandle ofKilledRank = nextDaemon(run);
      run.killRank(0);
      run.await("from-zero");
      assertThat(Leftovers.runs(ofKilledRank)).isFalse();

      ProcessHandle ofKilledJob = nextDaemon(run);
      run.destroy();
      assertThat(Leftovers.runs(ofKilledJob)).isTrue();
      run = job.start();
      run.await("from-zero");
      assertThat(Leftovers.runs(ofKilledJob)).isFalse();

      ProcessHandle ofFinishedJob = nextDaemon(run);
      Files.createFile(home.resolve("go"));
      run.awaitExit().expect(0);
      assertThat(Leftovers.runs(ofFinishedJob)).isTrue();
    }
  }
}
