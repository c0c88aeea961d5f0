package io.dogear.itests.operating;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.itests.Damage;
import io.dogear.itests.Leftovers;
import io.dogear.recovery.check.Harness;
import io.dogear.recovery.check.Job;
import io.dogear.recovery.check.Run;
import io.dogear.store.JobStore;
import io.dogear.store.disk.PrivateFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RestartTest {
  @TempDir Path home;

  @Test
  void aJobOutlivesAKilledRankAFrozenRankAndItsOwnSupervisor() throws IOException {
    try (Job job = new Job(home, 2, Ledger.class, "3", "0", "go")) {
      Run run = job.start("--frozen-after", "500ms");
      run.awaitCall(1, "sleep");
      run.killRank(1);
      run.await("from-zero");
      run.await("running");
      job.checkpoint();

      Run.signal("STOP", run.rank(0).orElseThrow());
      assertThat(run.await("restarting").getString("reason")).startsWith("rank 0 has been frozen");
      run.await("running");

      ProcessHandle orphan = run.rank(0).orElseThrow();
      ProcessHandle frozenOrphan = run.rank(1).orElseThrow();
      try {
        Run.signal("STOP", frozenOrphan);
        run.process().destroyForcibly();
        run.awaitExit();
        assertThat(job.command("status").expect(0).out()).contains("dead", "Checkpoint: 1,");

        Files.createFile(home.resolve("go"));
        job.run().expect(0);
        assertThat(List.of(orphan, frozenOrphan)).noneMatch(Leftovers::runs);
      } finally {
        frozenOrphan.destroyForcibly();
      }
      assertThat(job.events("resuming")).hasSize(2);
      assertThat(job.outputs()).isEqualTo(Ledger.expected(2, 3));
      assertThat(Harness.scratch(job)).isEmptyDirectory();
    }
  }

  @Test
  void ranksEndAndTidyUpWhenTheirSupervisorIsKilled() {
    try (Job job = new Job(home, 2, Ledger.class, "1", "0", "go")) {
      Run run = job.start();
      run.await("running");
      List<ProcessHandle> ranks = run.process().children().toList();
      assertThat(ranks).hasSize(2);
      run.process().destroyForcibly();
      assertThat(Leftovers.outlasting(ranks)).isEmpty();
      assertThat(Harness.scratch(job)).isEmptyDirectory();
    }
  }

  @Test
  void damageLeadsToAnOlderCheckpointAndThenToARefusalButNeverToZero() throws IOException {
    try (Job job = new Job(home, 1, Ledger.class, "6", "0")) {
      job.run("--at", "0:3", "--at", "0:11:stop").expect(75);
      Damage.flipEveryFile(JobStore.open(job.directory()).find("2").directory());

      assertThat(job.run("--at", "0:19:stop").expect(75).err())
          .contains("checkpoint 2 can't be restored", "resuming from checkpoint 1");
      assertThat(Ledger.expected(1, 6).getFirst()).startsWith(job.output(0)).contains("\n4 ");
      assertThat(job.output(0)).hasLineCount(4);

      PrivateFiles.remove(JobStore.open(job.directory()).find("3").directory());
      Damage.flipEveryFile(JobStore.open(job.directory()).find("1").directory());
      assertThat(job.run().expect(1).err()).contains("can be restored", "--fresh");
      assertThat(job.events("from-zero")).isEmpty();

      job.run("--fresh").expect(0);
      assertThat(job.outputs()).isEqualTo(Ledger.expected(1, 6));
    }
  }
}
