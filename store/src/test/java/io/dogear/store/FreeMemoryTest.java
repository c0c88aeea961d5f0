package io.dogear.store;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FreeMemoryTest {
  @TempDir Path root;

  @BeforeEach
  void describeHost() throws IOException {
    write("proc/meminfo", "MemTotal:  9000 kB\nMemFree:  10 kB\nMemAvailable:    1000 kB");
  }

  @Test
  void withoutALimitItIsWhatTheHostHasAvailable() throws IOException {
    write("proc/self/cgroup", "0::/");
    write("sys/fs/cgroup/memory.max", "max");
    assertThat(FreeMemory.bytes(root)).isEqualTo(1_024_000);
  }

  @Test
  void theTightestAncestorCountsAndItsPageCacheIsFree() throws IOException {
    write("proc/self/cgroup", "0::/job/step");
    write("sys/fs/cgroup/job/step/memory.max", "900000");
    write("sys/fs/cgroup/job/memory.max", "5000");
    write("sys/fs/cgroup/job/memory.current", "4900");
    write("sys/fs/cgroup/job/memory.stat", "anon 4000\ninactive_file 600\nactive_file 300");
    assertThat(FreeMemory.bytes(root)).isEqualTo(1000);
  }

  @Test
  void aVersionOneContainerSeesItsLimitAtTheTop() throws IOException {
    write("proc/self/cgroup", "5:cpu,cpuacct:/docker/a\n4:memory:/docker/a\n0::/");
    write("sys/fs/cgroup/memory/memory.limit_in_bytes", "5000");
    write("sys/fs/cgroup/memory/memory.usage_in_bytes", "3000");
    write("sys/fs/cgroup/memory/memory.stat", "inactive_file 1\ntotal_inactive_file 500");
    assertThat(FreeMemory.bytes(root)).isEqualTo(2500);
  }

  @Test
  void aGroupThatIsOverItsSoftLimitHasNothingFree() throws IOException {
    write("proc/self/cgroup", "0::/");
    write("sys/fs/cgroup/memory.high", "100");
    write("sys/fs/cgroup/memory.current", "200");
    assertThat(FreeMemory.bytes(root)).isZero();
  }

  @Test
  void thisHostHasSome() {
    assertThat(FreeMemory.bytes(Path.of("/"))).isPositive();
  }

  private void write(String file, String text) throws IOException {
    Files.createDirectories(root.resolve(file).getParent());
    Files.writeString(root.resolve(file), text + "\n");
  }
}
