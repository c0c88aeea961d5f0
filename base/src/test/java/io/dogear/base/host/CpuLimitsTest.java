package io.dogear.base.host;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CpuLimitsTest {
  @TempDir Path home;

  @Test
  void theJvmCountsNoMoreCoresThanAreAllowed() {
    assertThat(CpuLimits.allowedCores().bitCount())
        .isGreaterThanOrEqualTo(Runtime.getRuntime().availableProcessors());
  }

  @Test
  void theSmallestQuotaAboveAProcessCounts() throws IOException {
    write("mount/job/step/cpu.max", "max 100000");
    assertThat(quota("0::/job/step")).isInfinite();

    write("mount/job/cpu.max", "250000 100000");
    write("mount/cpu.max", "800000 100000");
    assertThat(quota("0::/job/step")).isEqualTo(2.5);
  }

  @Test
  void aContainerOnTheOlderHierarchyFindsItsQuotaAtTheRoot() throws IOException {
    String groups = "3:cpuset:/other\n2:cpu,cpuacct:/docker/1f\n0::/";
    write("mount/cpu/cpu.cfs_period_us", "50000");
    write("mount/cpu/cpu.cfs_quota_us", "-1");
    assertThat(quota(groups)).isInfinite();

    write("mount/cpu/cpu.cfs_quota_us", "100000");
    assertThat(quota(groups)).isEqualTo(2);
  }

  private double quota(String groups) throws IOException {
    return CpuLimits.quota(write("cgroup", groups), home.resolve("mount"));
  }

  private Path write(String name, String text) throws IOException {
    Files.createDirectories(home.resolve(name).getParent());
    return Files.writeString(home.resolve(name), text + "\n");
  }
}
