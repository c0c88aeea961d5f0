package io.dogear.itests.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * {@code dogear.soak.faults} (100) sets the length of the soak, and {@code dogear.soak.seed} its
 * faults.
 */
@Tag("cluster")
class DiskSoakTest {
  private final DiskSoak soak = new DiskSoak(Long.getLong("dogear.soak.seed", 1));

  @TempDir Path home;

  @Test
  void aSampleOfTheFaultsEndsWithTheUnbrokenResult() throws IOException {
    soak.runJob(
        home,
        List.of(DiskSoak.Fault.DURING_PARITY, DiskSoak.Fault.DURING_COPY),
        "declared",
        NativeMpi.OPEN_MPI_4);
  }

  @Test
  @Tag("soak")
  void hostsThatAreLostWithTheirDisksInEveryPhaseChangeNoResult() throws IOException {
    soak.run(home, Integer.getInteger("dogear.soak.faults", 100));
    assertThat(soak.dealt())
        .containsKeys(
            DiskSoak.Fault.DURING_WRITE,
            DiskSoak.Fault.DURING_PARITY,
            DiskSoak.Fault.DURING_COPY,
            DiskSoak.Fault.DURING_REBUILD);
  }
}
