package io.dogear.itests.operating;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.recovery.check.Harness;
import io.dogear.recovery.check.Job;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class BusyControllerTest {
  @Test
  void theTimeLimitHoldsThoughTheFirstSqueueFails(@TempDir Path home) throws IOException {
    Path squeue = Files.createDirectory(home.resolve("bin")).resolve("squeue");
    Files.writeString(
        squeue, "#!/bin/sh\nmkdir \"$0.asked\" 2>/dev/null && exit 1\necho '7 0:10'\n");
    assertThat(squeue.toFile().setExecutable(true)).isTrue();
    Path srun =
        Files.writeString(squeue.resolveSibling("srun"), "#!/bin/sh\necho no steps; exit 1\n");
    assertThat(srun.toFile().setExecutable(true)).isTrue();
    String path = "PATH=" + squeue.getParent() + ":" + System.getenv("PATH");

    try (Job job = new Job(home, 1, Ledger.class, "100000", "100")) {
      Harness.through(
          job,
          List.of(
              "env", path, "SLURM_JOB_ID=7", "SLURM_TASKS_PER_NODE=1", "SLURM_JOB_NODELIST=here"));
      int code = job.run("--launcher", "local").code();

      // On a busy machine, the checkpoint may come too late.
      assertThat(code).isIn(75, 124);
      assertThat(job.events("stopping").getFirst().getString("message")).contains("time limit");
      assertThat(job.events("warning"))
          .anySatisfy(
              event -> assertThat(event.getString("message")).contains("preempted: no steps"));
    }
  }
}
