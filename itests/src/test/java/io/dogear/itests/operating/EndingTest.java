package io.dogear.itests.operating;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.itests.Leftovers;
import io.dogear.recovery.check.Harness;
import io.dogear.recovery.check.Job;
import io.dogear.recovery.check.Run;
import io.dogear.store.JobStore;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EndingTest {
  @TempDir Path home;

  @ParameterizedTest
  @CsvSource({
    "abort, 42, rank 1 aborted the job with code 42",
    "exit, 137, rank 1 exited with code 137",
    "leave, 1, rank 1 exited without calling MPI.Finalize"
  })
  void aProgramThatGivesUpEndsTheJobAndIsNotRetried(String how, int code, String message) {
    try (Job job = new Job(home, 2, Misbehaving.class, how)) {
      assertThat(job.run().expect(code).err()).contains(message);
      assertThat(job.events("launched")).hasSize(1);
    }
  }

  @Test
  void anExceptionIsShownWithItsRankAndTraceAndTheCheckpointsStay() {
    try (Job job = new Job(home, 2, Misbehaving.class, "throw")) {
      Run run = job.start("--at", "1:1:stop");
      run.awaitExit().expect(75);

      assertThat(job.run().expect(1).err())
          .contains("rank 1 threw java.lang.IllegalStateException: the plate has melted")
          .contains("Misbehaving.main(Misbehaving.java:");
      assertThat(job.events("restarting")).isEmpty();
      assertThat(JobStore.open(job.directory()).resumable()).hasSize(1);
    }
  }

  @Test
  void aRankThatReachesNoCallIsNamedAndIsNoFailureAndASecondInterruptStopsAtOnce() {
    try (Job job = new Job(home, 2, Misbehaving.class, "compute")) {
      Run run = job.start("--checkpoint-timeout", "3s", "--frozen-after", "300ms");
      run.until("the second barrier", () -> waitsInCall(job, 3));

      // Rank 0 may be slow enough to be named itself, the first time.
      String reason;
      do {
        reason = job.command("checkpoint", "--stop").expect(1).err();
      } while (reason.contains("rank 0 reached"));
      assertThat(reason).contains("rank 1 could not be paused for the checkpoint within 3.0 s");
      assertThat(JobStore.open(job.directory()).list()).isEmpty();

      run.signal("INT");
      run.await("stopping");
      run.signal("INT");
      assertThat(run.awaitExit().expect(130).err()).contains("stopped without a new checkpoint");
      assertThat(job.events("restarting")).isEmpty();
    }
  }

  private static boolean waitsInCall(Job job, long call) {
    return Harness.status(job) != null
        && Harness.status(job).ranks().stream()
            .anyMatch(rank -> rank.calls() == call && rank.waitingIn() != null);
  }

  @Test
  void aDeclineIsShownAndTerminationThenDoesNotClaimACheckpoint() {
    try (Job job = new Job(home, 2, Misbehaving.class, "unsavable")) {
      Run run = job.start();
      run.awaitCall(1, "sleep");
      run.signal("USR1");
      String reason = run.await("declined").getString("reason");

      assertThat(reason).startsWith("rank 1: ");
      assertThat(job.command("status", "--json").json().getString("declined")).isEqualTo(reason);
      List<ProcessHandle> family = run.process().descendants().toList();
      run.signal("TERM");
      run.awaitExit().expect(143);
      assertThat(family).hasSize(3).noneMatch(Leftovers::runs);
    }
  }
}
