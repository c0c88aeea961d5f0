package io.dogear.itests.operating;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.dogear.examples.Heat;
import io.dogear.recovery.check.Job;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class StartupCacheTest {
  private static final String CACHED = "source: shared objects file";

  @TempDir Path home;

  /** The cache is made by a rank that has resumed, and so has never called Init. */
  @Test
  void aRankThatStartsFromZeroReadsNoClassOfMessagingFromAJar() throws IOException {
    try (Job job = new Job(home, 2, Heat.class, "16", "5")) {
      job.run("-J-Xlog:class+load:file=" + home.resolve("classes-{rank}")).expect(0);
    }

    List<String> loaded = Files.readAllLines(home.resolve("classes-1"));
    assumeTrue(
        loaded.stream().anyMatch(line -> line.contains(".RankMain " + CACHED)),
        "this build has no start-up cache");
    assertThat(loaded)
        .filteredOn(line -> line.matches(".* (mpi|io\\.dogear\\.messaging)\\.[\\w.$]+ source: .*"))
        .anyMatch(line -> line.contains(".PlainRank "))
        .allMatch(line -> line.contains(CACHED));
  }
}
