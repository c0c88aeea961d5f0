package io.dogear.itests.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.itests.Checkpoints;
import io.dogear.recovery.check.Job;
import io.dogear.recovery.check.Result;
import io.dogear.recovery.check.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Which checkpoint a job resumes from. */
class StoreRestartTest {
  @TempDir Path home;

  @Test
  void theNewestCheckpointIsChosen() {
    try (Job job = new Job(home, 2, Tally.class)) {
      job.run("--at", Tally.at(1), "--at", Tally.at(3) + ":kill=1").expect(0);

      assertThat(Checkpoints.namedIn(job, "resuming")).containsExactly(2);
      assertThat(job.outputs()).isEqualTo(Tally.expected());
    }
  }

  @Test
  void aCheckpointOutlivesARunThatResumedFromItAndDiedWithoutAnother() throws IOException {
    try (Job job = new Job(home, 2, Tally.class, "sleep")) {
      job.run("--at", Tally.at(2) + ":stop").expect(75);
      Tallies.startAndAwaitGate(job).destroy();
      Tallies.openGate(job, job.start());

      assertThat(Checkpoints.namedIn(job, "resuming")).containsExactly(1, 1);
    }
  }

  @Test
  void aJobKilledBeforeItsFirstCheckpointStartsAgainAndSaysSo() throws IOException {
    try (Job job = new Job(home, 2, Tally.class, "sleep")) {
      Run run = Tallies.startAndAwaitGate(job);
      assertThat(run.killRank(0)).isTrue();
      run.await("from-zero");

      assertThat(Tallies.openGate(job, run).err()).contains("no checkpoint yet");
    }
  }

  @Test
  void aRankThatNeverReachesItsCutIsNamedAndNothingIsCommitted() throws IOException {
    try (Job job = new Job(home, 2, Tally.class, "spin")) {
      Run run = Tallies.startAndAwaitGate(job, "--checkpoint-timeout", "1s");
      Result refusal = job.command("checkpoint").expect(1);
      // On a busy host rank 0, through which the others hear of it, may be late as well.
      for (int tries = 0; tries < 20 && refusal.err().contains("rank 0 "); tries++) {
        refusal = job.command("checkpoint").expect(1);
      }

      assertThat(refusal.err()).contains("rank 1 could not be paused for the checkpoint");
      Tallies.openGate(job, run);
      assertThat(Checkpoints.stored(job)).isEmpty();
    }
  }

  @Test
  void aNamedCheckpointStartsAJobElsewhereFromACopyAndHereWithoutHarmToLaterOnes()
      throws IOException {
    try (Job job = new Job(home, 2, Tally.class, "sleep")) {
      Run run = Tallies.startAndAwaitGate(job, "--keep", "2");
      job.checkpoint();
      job.checkpoint();
      job.command("checkpoint", "--name", "gate").expect(0);
      job.checkpoint();
      job.checkpoint();
      Tallies.openGate(job, run);
      assertThat(Checkpoints.stored(job)).containsExactly(3L, 4L, 5L);

      job.run("--from", "gate").expect(0);
      assertThat(job.outputs()).isEqualTo(Tally.expected());
      assertThat(Checkpoints.stored(job)).containsExactly(3L, 4L, 5L);

      job.command("copy", "gate", "a copy").expect(0);
      job.command("rm", "gate").expect(0);
      job.in(home.resolve("other job"));
      Files.delete(home.resolve(Tally.GATE));
      Run early = job.start("--from", "a copy");
      early.await("launched");
      early.destroy();
      assertThat(job.run().expect(1).err()).contains("began with --from a copy");

      Files.createFile(home.resolve(Tally.GATE));
      // Rank 0 was saved in call 24 at the latest, waiting for the message from behind the gate.
      for (int code : new int[] {75, 0}) {
        job.run("--from", "a copy", "--at", "0:25:stop").expect(code);
      }
      assertThat(Checkpoints.namedIn(job, "resuming")).containsExactly(3, 3, 1);
      assertThat(job.outputs()).isEqualTo(Tally.expected());
    }
  }
}
