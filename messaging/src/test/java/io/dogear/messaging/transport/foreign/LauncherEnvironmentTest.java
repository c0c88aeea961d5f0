package io.dogear.messaging.transport.foreign;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class LauncherEnvironmentTest {
  @Test
  void anMpirunInAnAllocationOutranksSlurmAndABatchScriptIsNoRank() {
    Map<String, String> environment = new HashMap<>(Map.of("SLURM_PROCID", "0"));
    assertThat(LauncherEnvironment.of(environment)).isNull();

    environment.put("SLURM_STEP_NUM_TASKS", "2");
    assertThat(LauncherEnvironment.of(environment))
        .isEqualTo(new LauncherEnvironment(MpiFamily.OPEN_MPI, 0, 2, ""));

    environment.putAll(Map.of("PMI_RANK", "5", "PMI_SIZE", "8", "DOGEAR_MPI_LIBRARY", "own.so"));
    assertThat(LauncherEnvironment.of(environment))
        .isEqualTo(new LauncherEnvironment(MpiFamily.MPICH, 5, 8, "own.so"));
  }

  @Test
  void aTaskOfFluxIsARankEvenWithoutTheVariablesOfPmi() {
    Map<String, String> environment =
        Map.of("FLUX_TASK_RANK", "3", "FLUX_JOB_SIZE", "8", "FLUX_TASK_LOCAL_ID", "1");

    assertThat(LauncherEnvironment.of(environment))
        .isEqualTo(new LauncherEnvironment(MpiFamily.OPEN_MPI, 3, 8, ""));
    assertThat(LauncherEnvironment.mayBeFirstOnHost(environment)).isFalse();
  }

  @Test
  void craysMpiexecGivesNoSize() {
    assertThat(LauncherEnvironment.of(Map.of("PALS_RANKID", "3")).expecting(8))
        .isEqualTo(new LauncherEnvironment(MpiFamily.MPICH, 3, 8, ""));
  }

  @Test
  void theFirstRankOfEachHostWatchesItsTwoNeighbours() {
    List<String> hosts = List.of("a", "b", "a", "c", "d", "b");

    assertThat(ClusterTransport.watchedBy(0, hosts)).containsExactly(1, 4);
    assertThat(ClusterTransport.watchedBy(3, hosts)).containsExactly(1, 4);
    assertThat(ClusterTransport.watchedBy(4, hosts)).containsExactly(0, 3);
    assertThat(ClusterTransport.watchedBy(2, hosts)).isEmpty();
    assertThat(ClusterTransport.watchedBy(1, List.of("a", "b"))).containsExactly(0);
    assertThat(ClusterTransport.watchedBy(0, List.of("a", "a"))).isEmpty();
  }
}
