package io.dogear.store.disk;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class DiskQuotaTest {
  @Test
  void theLowerLimitCountsAndZeroIsNoLimit() {
    assertThat(DiskQuota.bytesLeft(10, 4, 1000)).isEqualTo(3096);
    assertThat(DiskQuota.bytesLeft(10, 0, 1000)).isEqualTo(9240);
    assertThat(DiskQuota.bytesLeft(10, 4, 5000)).isZero();
    assertThat(DiskQuota.bytesLeft(0, 0, 5000)).isEqualTo(Long.MAX_VALUE);
  }

  @Test
  void aFileSystemWithoutQuotasSetsNoLimit() throws IOException {
    assertThat(DiskQuota.bytesLeft(Path.of("/proc"))).isEqualTo(Long.MAX_VALUE);
  }
}
