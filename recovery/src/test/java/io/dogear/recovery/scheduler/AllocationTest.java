package io.dogear.recovery.scheduler;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dogear.recovery.launch.cluster.HostSlots;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AllocationTest {
  private static final SchedulerCommands FAILING =
      words -> {
        throw new IOException(words[0] + " failed");
      };

  @TempDir Path home;

  @ParameterizedTest
  @CsvSource({
    "SLURM_JOB_ID SLURM_TASKS_PER_NODE PBS_JOBID PBS_NODEFILE, Slurm",
    "SLURM_JOB_ID SLURM_TASKS_PER_NODE FLUX_URI, Flux",
    "PBS_JOBID PBS_NODEFILE, PBS",
    "LSB_JOBID, LSF",
    "JOB_ID SGE_JOB_SPOOL_DIR, Grid Engine",
    "SLURM_CONF PBS_EXEC LSF_ENVDIR JOB_ID SGE_ROOT,"
  })
  void theInnermostSchedulerIsFound(String variables, String scheduler) {
    Allocation allocation =
        Allocation.of(Stream.of(variables.split(" ")).collect(Collectors.toMap(n -> n, _ -> "1")));

    assertThat(allocation == null ? null : allocation.scheduler()).isEqualTo(scheduler);
  }

  @Test
  void hostListsAreExpanded() throws IOException {
    assertThat(SchedulerText.hostList("r[1-2]n[09-10],login,gpu[7,099-100].site"))
        .containsExactly(
            "r1n09", "r1n10", "r2n09", "r2n10", "login", "gpu7.site", "gpu099.site", "gpu100.site");
    assertThatThrownBy(() -> SchedulerText.hostList("n[1-x]")).hasMessageContaining("'x'");
  }

  @Test
  void slurmsRanksAreTheTasksAskedForOrElseThoseOfAllNodes() throws IOException {
    Allocation slurm =
        new SlurmAllocation(
            Map.of("SLURM_JOB_NODELIST", "n[1-6]", "SLURM_TASKS_PER_NODE", "2(x3),1,16(x2)"),
            FAILING);

    assertThat(slurm.hosts()).extracting(HostSlots::slots).containsExactly(2, 2, 2, 1, 16, 16);
    assertThat(slurm.tasks(slurm.hosts())).isEqualTo(39);
    assertThat(new SlurmAllocation(Map.of("SLURM_NTASKS", "3"), FAILING).tasks(slurm.hosts()))
        .isEqualTo(3);
  }

  @ParameterizedTest
  @CsvSource({"0:59, PT59S", "11:59:08, PT11H59M8S", "2-00:01:00, P2DT1M", "UNLIMITED,"})
  void slurmsTimeIsReadInEachOfSqueuesForms(String text, Duration left) throws IOException {
    Allocation slurm = new SlurmAllocation(Map.of("SLURM_JOB_ID", "7"), _ -> "8 1:00\n7 " + text);

    assertThat(slurm.timeLeft()).isEqualTo(left);
  }

  @Test
  void theEndTimeInTheEnvironmentStandsInForAFailedSqueue() throws IOException {
    String end = "" + Instant.now().plusSeconds(3600).getEpochSecond();

    assertThat(
            new SlurmAllocation(Map.of("SLURM_JOB_END_TIME", end), FAILING).timeLeftByEnvironment())
        .isBetween(Duration.ofMinutes(50), Duration.ofHours(1));
    assertThatThrownBy(new SlurmAllocation(Map.of("SLURM_JOB_ID", "7"), _ -> "7 INVALID")::timeLeft)
        .hasMessageContaining("INVALID");
  }

  @Test
  void pbsCountsTheTimeThatItsServerHasNotHeardOfYet() throws IOException {
    Path nodes = Files.writeString(home.resolve("nodes"), "a\nb\n\na\n");
    Files.setLastModifiedTime(nodes, FileTime.from(Instant.now().minusSeconds(3600)));
    Map<String, String> job = Map.of("PBS_NODEFILE", nodes.toString(), "PBS_WALLTIME", "7200");
    String listed = "Job Id: 7\n    job_state = R\n    Resource_List.walltime = 100:00:00\n";
    String used = "    resources_used.walltime = ";

    assertThat(new PbsAllocation(job, FAILING).hosts())
        .containsExactly(new HostSlots("a", 2), new HostSlots("b", 1));
    assertThat(new PbsAllocation(job, _ -> listed + used + "00:58:00").timeLeft())
        .isBetween(Duration.ofHours(98), Duration.ofHours(99));
    assertThat(new PbsAllocation(job, _ -> listed + used + "10:00:00").timeLeft()).hasHours(90);
    assertThat(new PbsAllocation(job, _ -> listed + used + "00:10:00").timeLeft())
        .as("after a suspension")
        .isEqualTo(Duration.ofHours(100).minusMinutes(15));
    assertThat(new PbsAllocation(job, FAILING).timeLeftByEnvironment())
        .isBetween(Duration.ofMinutes(45), Duration.ofHours(1));
    assertThat(new PbsAllocation(job, _ -> "Job Id: 7\n    job_state = R").timeLeft()).isNull();
    assertThatThrownBy(new PbsAllocation(job, _ -> "")::timeLeft).hasMessageContaining("not list");
  }

  @ParameterizedTest
  @CsvSource({
    "11:5 L|720.0/a|3270 second(s), PT11H5M",
    "0:0 X|30.0|1790 second(s), PT0S",
    "0:9 E|30.5/a|60 second(s), PT29M30S",
    "0:9 E|-|60 second(s),",
    "-|-|60 second(s),"
  })
  void lsfsLimitIsNeverTakenFromAnEstimate(String listed, Duration left) throws IOException {
    SchedulerCommands bjobs = words -> words[words.length - 1].equals("7[2]") ? listed : "";

    assertThat(new LsfAllocation(Map.of("LSB_JOBID", "7", "LSB_JOBINDEX", "2"), bjobs).timeLeft())
        .isEqualTo(left);
  }

  @Test
  void lsfsHostsComeFromItsVariableOrElseItsFile() throws IOException {
    Path file = Files.writeString(home.resolve("hosts"), "c\nc\n");

    assertThat(new LsfAllocation(Map.of("LSB_MCPU_HOSTS", "a 1 b 4 a 2 "), FAILING).hosts())
        .containsExactly(new HostSlots("a", 3), new HostSlots("b", 4));
    assertThat(new LsfAllocation(Map.of("LSB_DJOB_HOSTFILE", file.toString()), FAILING).hosts())
        .containsExactly(new HostSlots("c", 2));
    assertThatThrownBy(new LsfAllocation(Map.of("LSB_MCPU_HOSTS", "a"), FAILING)::hosts)
        .hasMessageContaining("LSB_MCPU_HOSTS");
  }

  @Test
  void gridEngineGivesTheSlotsOfAllQueuesAndTheLimitThatWasAskedFor() throws IOException {
    Path file = Files.writeString(home.resolve("pe"), "a 2 x@a UNDEFINED\nb 4 x@b 0,0\na 1 y@a\n");
    Map<String, String> job = Map.of("PE_HOSTFILE", "" + file, "SGE_JOB_SPOOL_DIR", "" + home);
    String listed =
        "merge:   y\nhard resource_list:         h_vmem=2G,h_rt=1800,x=1\nnotify: FALSE";

    assertThat(new GridEngineAllocation(job, FAILING).hosts())
        .containsExactly(new HostSlots("a", 3), new HostSlots("b", 4));
    assertThat(new GridEngineAllocation(job, _ -> listed).timeLeft()).hasMinutes(30);
    assertThat(new GridEngineAllocation(job, _ -> "merge:   y").timeLeft()).isNull();
  }

  @Test
  void onlyTheUsersOwnFluxInstanceGivesHosts() throws IOException {
    String user = Files.getAttribute(home, "unix:uid").toString();
    SchedulerCommands own = words -> words[1].equals("getattr") ? user : "7 n[1-2]";

    assertThat(new FluxAllocation(Map.of(), own).hosts())
        .containsExactly(new HostSlots("n1", 4), new HostSlots("n2", 3));
    assertThat(new FluxAllocation(Map.of("FLUX_JOB_ID", "f1"), own).hosts()).isEmpty();
    assertThat(new FluxAllocation(Map.of(), _ -> user + "1").hosts()).isEmpty();
    assertThat(new FluxAllocation(Map.of(), _ -> "4294967295").timeLeft()).isNull();
    assertThat(new FluxAllocation(Map.of(), _ -> "90").timeLeft()).hasSeconds(90);
  }
}
