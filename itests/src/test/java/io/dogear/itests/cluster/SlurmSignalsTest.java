package io.dogear.itests.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.recovery.check.Harness;
import io.dogear.recovery.check.Job;
import io.dogear.recovery.control.ProcessId;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Signals, preemption and job arrays on real Slurm daemons, under each way of starting ranks. */
@Tag("cluster")
class SlurmSignalsTest {
  /** How ranks start, and whether each is bound to a core. */
  record Launch(String launcher, boolean bound) {
    boolean isLocal() {
      return launcher.equals("local");
    }

    boolean isSrun() {
      return launcher.equals("srun");
    }
  }

  private static final Launch BOUND_SRUN = new Launch("srun", true);

  /** The test hosts turn off the component that binds. */
  private static final Launch BOUND_MPIRUN =
      new Launch(
          NativeMpi.OPEN_MPI_4.mpirun
              + " --bind-to core --mca rtc hwloc --mca rtc_hwloc_vmhole none",
          true);

  @TempDir Path home;

  static List<Launch> usualLaunches() {
    return List.of(BOUND_SRUN, BOUND_MPIRUN);
  }

  static List<Launch> launches() {
    List<Launch> all = new ArrayList<>(usualLaunches());
    if (Boolean.getBoolean("dogear.full")) {
      // The test hosts tell MPICH to use a stand-in for ssh, where it would choose srun.
      String inSlurm = " -launcher slurm -launcher-exec /usr/bin/srun -bind-to core";
      all.add(new Launch(NativeMpi.MPICH_4.mpirun + inSlurm, true));
      all.add(new Launch("local", false));
      if (NativeMpi.OPEN_MPI_5.isProvided()) {
        all.add(new Launch(NativeMpi.OPEN_MPI_5.mpirun, false));
      }
    }
    return all;
  }

  @ParameterizedTest
  @MethodSource("launches")
  void noSignalAndNoPreemptionLosesWork(Launch launch) throws IOException {
    RelayJob.hold(home, 1);
    try (Job job = RelayJob.in(home);
        Hosts hosts = new Hosts(home, "a", "b")) {
      Slurm slurm = new Slurm(hosts, home, job, new Slurm.Nodes(2, launch.bound, "a", "b"));
      List<String> options = List.of("--ntasks=4", "--time=60", "--signal=USR1@1800");
      String id = slurm.submit(options, "--launcher=" + launch.launcher);
      awaitRun(slurm, job, launch, 1);
      checkPlacement(hosts, job, launch);

      slurm.run("scancel --signal=USR1 " + id);
      slurm.until("a checkpoint", () -> job.events("committed").size() == 1);
      slurm.run("scancel --batch --signal=USR1 " + id);
      slurm.until("another checkpoint", () -> job.events("committed").size() == 2);

      // Some sites preempt a job by suspending it.
      String state = "cat /proc/" + Harness.status(job).owner().process().pid() + "/status";
      slurm.run("scontrol suspend " + id);
      slurm.until("the suspension", () -> hosts.shell("a", state).contains("(stopped)"));
      slurm.run("scontrol resume " + id);

      slurm.run("scontrol update JobId=" + id + " TimeLimit=29");
      slurm.until("the signal that sbatch asked for", () -> job.events("committed").size() == 3);
      slurm.run("scontrol update JobId=" + id + " TimeLimit=60");

      List<String> stops =
          List.of(
              "scancel --signal=TERM " + id,
              "scancel --batch --signal=TERM " + id,
              "sbatch --partition=urgent --ntasks=4 --output=/dev/null --wrap=true");
      for (int stop = 0; stop < stops.size(); stop++) {
        awaitRun(slurm, job, launch, stop + 1);
        slurm.run(stops.get(stop));
        slurm.hurry(id, "");
        assertThat(job.events("committed")).as(stops.get(stop)).hasSize(4 + stop);
      }
      RelayJob.release(home, 1);
      slurm.awaitState(id, "COMPLETED");

      assertThat(job.events("restarting", "warning")).isEmpty();
      assertThat(job.events("resuming")).hasSize(stops.size());
      assertThat(job.outputs()).isEqualTo(RelayJob.unbroken(home));
    }
  }

  @ParameterizedTest
  @MethodSource("usualLaunches")
  void onlyTheTaskOfAnArrayThatHasStoppedIsRequeued(Launch launch) throws IOException {
    RelayJob.hold(home, 1);
    try (Job job = RelayJob.in(home).in(home.resolve("job-1"));
        Hosts hosts = new Hosts(home, "a", "b")) {
      Slurm slurm = new Slurm(hosts, home, job, new Slurm.Nodes(2, launch.bound, "a", "b"));
      String id =
          slurm.submit(
              List.of("--array=0-1", "--ntasks=2"),
              "--dir",
              "job-{task}",
              "--launcher=" + launch.launcher);
      slurm.awaitState(id + "_0", "RUNNING");
      awaitRun(slurm, job, launch, 1);

      slurm.run("scancel --signal=TERM " + id + "_1");
      slurm.awaitState(id + "_1", "PENDING");

      assertThat(slurm.run("scontrol show job " + id + "_0"))
          .contains("JobState=RUNNING", "Restarts=0");
    }
  }

  /** Waits until the job has started so many times, and would hear a signal to its steps. */
  private static void awaitRun(Slurm slurm, Job job, Launch launch, int runs) {
    slurm.until(
        "run " + runs,
        () ->
            job.events("running").size() == runs
                && (launch.isSrun() || job.events("listening").size() == runs));
  }

  private static void checkPlacement(Hosts hosts, Job job, Launch launch) {
    assertThat(RelayJob.hostsOf(job))
        .isEqualTo(launch.isLocal() ? List.of("a", "a", "a", "a") : List.of("a", "a", "b", "b"));
    if (launch.bound) {
      List<String> cores = new ArrayList<>();
      for (var rank : Harness.status(job).ranks()) {
        ProcessId process = rank.process();
        String status = "/proc/" + process.pid() + "/status";
        cores.add(process.host() + hosts.shell(process.host(), "grep Cpus_allowed_list " + status));
      }
      assertThat(cores).doesNotHaveDuplicates();
    }
  }
}
