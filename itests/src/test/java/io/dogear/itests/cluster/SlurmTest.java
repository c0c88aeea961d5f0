package io.dogear.itests.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.recovery.check.Harness;
import io.dogear.recovery.check.Job;
import io.dogear.recovery.control.JobProgress;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("cluster")
class SlurmTest {
  @TempDir Path home;

  @Test
  void aRequeuedJobResumesAndPlansToStopBeforeItsNewTimeLimit() throws IOException {
    RelayJob.hold(home, 1);
    try (Job job = RelayJob.in(home);
        Hosts hosts = new Hosts(home)) {
      Slurm slurm = new Slurm(hosts, home, job, Hosts.LOGIN);
      String id = slurm.submit(List.of("--ntasks=4", "--time=30"));
      slurm.until("round 1", () -> RelayJob.allHaveSent(job, 1));
      job.checkpoint();
      slurm.run("scontrol requeue " + id);
      slurm.hurry(id, "TimeLimit=120");

      slurm.until("the second run", () -> job.events("running").size() == 2);
      slurm.until("a plan", () -> Harness.status(job).progress().nextCheckpoint() != null);
      JobProgress progress = Harness.status(job).progress();
      assertThat(progress.timeLeft()).isBetween(Duration.ofHours(1), Duration.ofMinutes(121));
      assertThat(progress.nextCheckpoint()).isLessThan(progress.timeLeft().minusSeconds(59));

      RelayJob.release(home, 1);
      slurm.awaitState(id, "COMPLETED");
      assertThat(job.events("resuming")).isNotEmpty();
      assertThat(job.outputs()).isEqualTo(RelayJob.unbroken(home));
    }
  }

  /** A limit of a minute leaves 6 s for the last checkpoint, so this test needs an idle disk. */
  @Test
  @Tag("full")
  void aJobStopsBeforeItsTimeLimitAndIsRequeued() throws IOException {
    RelayJob.hold(home, 1);
    try (Job job = RelayJob.in(home);
        Hosts hosts = new Hosts(home)) {
      Slurm slurm = new Slurm(hosts, home, job, Hosts.LOGIN);
      String id = slurm.submit(List.of("--ntasks=4", "--time=1"));
      slurm.until("the time limit", () -> !job.events("stopped").isEmpty());
      assertThat(job.events("stopped").getFirst().getInt("code")).isEqualTo(75);
      slurm.hurry(id, "TimeLimit=30");

      RelayJob.release(home, 1);
      slurm.awaitState(id, "COMPLETED");
      assertThat(job.events("resuming")).hasSize(1);
      assertThat(job.outputs()).isEqualTo(RelayJob.unbroken(home));
    }
  }

  @Test
  void aCancelledJobIsSavedIfItCanBeAndIsNotRequeued() throws IOException {
    RelayJob.hold(home, 1);
    try (Job job = RelayJob.in(home);
        Hosts hosts = new Hosts(home)) {
      Slurm slurm = new Slurm(hosts, home, job, Hosts.LOGIN);
      String id =
          slurm.submit(
              List.of("--ntasks=4", "--time=30", "--export=ALL,SQUEUE_USERS=bin"),
              "--launcher=mpirun.openmpi");
      slurm.until("round 1", () -> RelayJob.allHaveSent(job, 1));
      slurm.until("the time limit", () -> Harness.status(job).progress().timeLeft() != null);

      slurm.run("scancel " + id);
      slurm.awaitState(id, "CANCELLED");

      assertThat(job.events("stopped").getLast().getInt("code")).isEqualTo(75);
      assertThat(slurm.run("scontrol show job " + id)).contains("Restarts=0");
    }
  }

  @Test
  void aHeterogeneousJobHasRanksInEveryComponent() throws IOException {
    RelayJob.hold(home, 1);
    try (Job job = RelayJob.in(home);
        Hosts hosts = new Hosts(home, "a", "b")) {
      Slurm slurm = new Slurm(hosts, home, job, "a", "b");
      String id =
          slurm.submit(
              List.of(
                  "-w", "a", "-n", "1", "-c", "3", "-t", "30", ":", "-w", "b", "-n", "3", "-t",
                  "30"));
      slurm.until("round 1", () -> RelayJob.allHaveSent(job, 1));
      slurm.until("all ranks", () -> !job.events("running").isEmpty());
      assertThat(RelayJob.hostsOf(job)).containsExactly("a", "b", "b", "b");
      slurm.until("the time limit", () -> Harness.status(job).progress().timeLeft() != null);

      slurm.run("scancel --signal=USR1 " + id);
      slurm.until("a checkpoint", () -> !job.events("committed").isEmpty());
      RelayJob.release(home, 1);
      slurm.awaitState(id, "COMPLETED");

      assertThat(job.outputs()).isEqualTo(RelayJob.unbroken(home));
    }
  }

  @Test
  void aJobOnMpichGoesOnInItsAllocationWhenANodeDies() throws IOException {
    RelayJob.hold(home, 1);
    try (Job job = RelayJob.in(home);
        Hosts hosts = new Hosts(home, "a", "b", "c")) {
      Slurm slurm = new Slurm(hosts, home, job, "a", "b", "c");
      String id =
          slurm.submit(
              List.of("--nodes=3", "--ntasks=4"),
              "--launcher=srun --mpi=pmi2",
              "--lease=" + HostFailureTest.LEASE);
      slurm.until("round 1", () -> RelayJob.allHaveSent(job, 1));
      job.checkpoint();

      hosts.kill("c");
      slurm.run("scontrol update NodeName=c State=DOWN Reason=dead");
      slurm.until("a restart", () -> !job.events("hosts-lost").isEmpty());
      RelayJob.release(home, 1);
      slurm.until("the end", () -> !job.events("finished", "failed").isEmpty());

      assertThat(job.events("hosts-lost").getFirst().getArray("hosts")).containsExactly("a", "b");
      assertThat(job.events("resuming")).isNotEmpty();
      assertThat(job.outputs()).isEqualTo(RelayJob.unbroken(home));
      slurm.awaitState(id, "COMPLETED");
    }
  }
}
