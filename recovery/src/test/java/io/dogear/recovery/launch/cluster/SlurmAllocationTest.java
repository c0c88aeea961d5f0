package io.dogear.recovery.launch.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SlurmAllocationTest {
  @Test
  void theRanksAreTheTasksAskedForOrElseThoseOfAllNodes() {
    assertThat(new SlurmAllocation(Map.of("SLURM_TASKS_PER_NODE", "2(x3),1,16(x2)")).tasks())
        .isEqualTo(39);
    assertThat(
            new SlurmAllocation(Map.of("SLURM_TASKS_PER_NODE", "8", "SLURM_NTASKS", "3")).tasks())
        .isEqualTo(3);
    assertThat(SlurmAllocation.of(Map.of("SLURM_CONF", "slurm.conf"))).isNull();
  }

  @Test
  void theEndTimeInTheEnvironmentStandsInForAFailedSqueue() throws IOException {
    String end = "" + Instant.now().plusSeconds(3600).getEpochSecond();
    SlurmAllocation allocation = new SlurmAllocation(Map.of("SLURM_JOB_END_TIME", end));

    assertThat(allocation.timeLeft(() -> null))
        .isBetween(Duration.ofMinutes(50), Duration.ofHours(1));
    assertThatThrownBy(() -> new SlurmAllocation(Map.of()).timeLeft(() -> null))
        .hasMessageContaining("did not list");
  }

  @Test
  void theTimeLeftIsReadInEachOfSqueuesForms() throws IOException {
    assertThat(SlurmAllocation.parseTime("0:59")).isEqualTo(Duration.ofSeconds(59));
    assertThat(SlurmAllocation.parseTime("11:59:08")).isEqualTo(Duration.parse("PT11H59M8S"));
    assertThat(SlurmAllocation.parseTime("2-00:01:00")).isEqualTo(Duration.parse("P2DT1M"));
    assertThat(SlurmAllocation.parseTime("UNLIMITED")).isNull();
    assertThatThrownBy(() -> SlurmAllocation.parseTime("INVALID")).hasMessageContaining("INVALID");
  }
}
