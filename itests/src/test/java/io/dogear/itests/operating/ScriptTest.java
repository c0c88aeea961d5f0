package io.dogear.itests.operating;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.itests.Checkpoints;
import io.dogear.itests.store.DeclaredSampler;
import io.dogear.recovery.check.Harness;
import io.dogear.recovery.check.Job;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ScriptTest {
  @TempDir Path home;

  @Test
  void aStopThatTheJobsEndOvertakesIsReported() {
    try (Job job = new Job(home, 2, DeclaredSampler.class)) {
      // Call 20 comes after the last point, and call 21 is Finalize.
      assertThat(
              job.run("--at", "0:20:stop", "--at", "1:22:stop", "--at", "0:99:kill=1")
                  .expect(0)
                  .err())
          .contains(
              "did not stop at call 20 of rank 0 (--at): it finished before",
              "did not stop at call 22 of rank 1 (--at): the rank made only 21 calls",
              "nothing was killed at call 99 of rank 0 (--at): the rank made only 21 calls");
    }
  }

  @Test
  void aScriptedJobContinuesIsKilledStopsAndStillPrintsEverythingOnce() {
    try (Job job = new Job(home, 2, Ledger.class, "6", "0")) {
      job.run("--at", "0:2", "--at", "1:13:kill=0", "--at", "0:22:stop").expect(75);
      job.run().expect(0);

      assertThat(job.outputs()).isEqualTo(Ledger.expected(2, 6));
      // A checkpoint that the kill cut short may have used up a number.
      List<Integer> committed = Checkpoints.namedIn(job, "committed");
      assertThat(committed).hasSize(3);
      assertThat(Checkpoints.namedIn(job, "resuming")).isEqualTo(committed.subList(1, 3));
      assertThat(job.events("restarting").getFirst().getString("reason"))
          .isEqualTo("rank 0 was killed by signal 9");
      // Init, four calls a round, and Finalize.
      assertThat(job.events("finished").getFirst().getArray("calls")).containsExactly(26, 26);
      assertThat(Harness.scratch(job)).isEmptyDirectory();
    }
  }
}
