package io.dogear.itests.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.recovery.check.Harness;
import io.dogear.recovery.check.Job;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("cluster")
class SlurmTest {
  @TempDir Path home;

  @Test
  void theBatchScriptSurvivesARequeuePreemptionAndATimeLimit() throws IOException {
    RelayJob.hold(home, 1, 3, 5);
    try (Job job = RelayJob.in(home);
        Hosts hosts = new Hosts(home)) {
      Slurm slurm = new Slurm(hosts, home, job, Hosts.LOGIN);
      String id = slurm.submit(List.of("--ntasks=4", "--time=30"));
      slurm.until("round 1", () -> RelayJob.allHaveSent(job, 1));
      job.checkpoint();
      slurm.run("scontrol requeue " + id);
      slurm.hurry(id, "");

      RelayJob.release(home, 1);
      slurm.until("round 3", () -> RelayJob.allHaveSent(job, 3));
      slurm.run("sbatch --partition=urgent --output=/dev/null --wrap=true");
      slurm.hurry(id, "TimeLimit=1");
      assertThat(job.events("stopped").getLast().getInt("code")).isEqualTo(75);
      int stops = job.events("stopped").size();

      RelayJob.release(home, 3);
      slurm.until("the time limit", () -> job.events("stopped").size() > stops);
      slurm.hurry(id, "TimeLimit=30");
      assertThat(job.events("stopping").getLast().getString("message")).contains("time limit");
      assertThat(job.events("stopped").getLast().getInt("code")).isEqualTo(75);

      RelayJob.release(home, 5);
      slurm.awaitState(id, "COMPLETED");
      assertThat(slurm.run("scontrol show job " + id)).contains("Restarts=3");
      assertThat(job.events("resuming")).hasSize(3);
      assertThat(job.outputs()).isEqualTo(RelayJob.unbroken(home));
    }
  }

  @Test
  void signalsToTheStepsAndToTheBatchShellCheckpointAndRequeue() throws IOException {
    RelayJob.hold(home, 1);
    try (Job job = RelayJob.in(home);
        Hosts hosts = new Hosts(home)) {
      Slurm slurm = new Slurm(hosts, home, job, Hosts.LOGIN);
      String id = slurm.submit(List.of("--ntasks=4", "--time=30", "--export=ALL,SQUEUE_USERS=bin"));
      slurm.until("round 1", () -> RelayJob.allHaveSent(job, 1));
      assertThat(Harness.status(job).progress().timeLeft()).isNotNull();

      slurm.run("scancel --signal=USR1 " + id);
      slurm.until("a checkpoint", () -> job.events("committed").size() == 1);
      slurm.run("scancel --batch --signal=USR1 " + id);
      slurm.until("another checkpoint", () -> job.events("committed").size() == 2);
      slurm.run("scancel --batch --signal=TERM " + id);
      slurm.hurry(id, "");
      assertThat(job.events("stopped").getLast().getInt("code")).isEqualTo(75);

      slurm.until("the restart", () -> job.events("running").size() == 2);
      slurm.run("scancel " + id);
      slurm.awaitState(id, "CANCELLED");
      assertThat(slurm.run("scontrol show job " + id)).contains("Restarts=1");
    }
  }

  @Test
  void onlyTheTaskOfAnArrayThatHasStoppedIsRequeued() throws IOException {
    RelayJob.hold(home, 1);
    try (Job job = RelayJob.in(home).in(home.resolve("job-1"));
        Hosts hosts = new Hosts(home)) {
      Slurm slurm = new Slurm(hosts, home, job, Hosts.LOGIN);
      String id = slurm.submit(List.of("--array=0-1", "--ntasks=2"), "--dir", "job-{task}");
      slurm.awaitState(id + "_0", "RUNNING");
      slurm.until("the last task", () -> !job.events("running").isEmpty());

      slurm.run("scancel --batch --signal=TERM " + id + "_1");
      slurm.awaitState(id + "_1", "PENDING");

      assertThat(slurm.run("scontrol show job " + id + "_0"))
          .contains("JobState=RUNNING", "Restarts=0");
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
