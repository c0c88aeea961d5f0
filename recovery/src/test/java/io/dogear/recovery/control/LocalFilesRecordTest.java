package io.dogear.recovery.control;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LocalFilesRecordTest {
  private static final Path DISK = Path.of("/scratch");

  private final List<String> told = new ArrayList<>();

  @TempDir Path home;
  private Path job;
  private Path root;

  private LocalFilesRecord recordOf(Path directory) throws IOException {
    return LocalFilesRecord.read(new JobFiles(directory), told::add);
  }

  @BeforeEach
  void runAJob() throws IOException {
    job = Files.createDirectory(home.resolve("my heat.job"));
    LocalFilesRecord record = recordOf(job);
    root = record.claimIn(DISK);
    record.addHosts(root, List.of("a", "b"));
  }

  @Test
  void aJobKeepsItsRootUnderAnotherPathAndANewJobInItsPlaceGetsAnother() throws IOException {
    assertThat(root.toString()).startsWith("/scratch/dogear-my_heat.job-");
    assertThat(recordOf(Files.createSymbolicLink(home.resolve("link"), job)).claimIn(DISK))
        .isEqualTo(root);
    Path moved = Files.move(job, home.resolve("moved"));
    assertThat(recordOf(moved).roots()).isEqualTo(Map.of(root, Set.of("a", "b")));

    assertThat(recordOf(Files.createDirectory(job)).claimIn(DISK)).isNotEqualTo(root);
    assertThat(recordOf(moved).claimIn(DISK)).isEqualTo(root);
    assertThat(told).isEmpty();
  }

  @Test
  void aCopyOwnsNothingOfItsOriginalAndSaysSoOnce() throws IOException {
    Path copy = Files.createDirectory(home.resolve("copy"));
    Files.copy(new JobFiles(job).localFiles().file(), new JobFiles(copy).localFiles().file());
    Files.move(job, home.resolve("moved"));

    assertThat(recordOf(copy).roots()).isEmpty();
    assertThat(recordOf(copy).claimIn(DISK)).isNotEqualTo(root);
    assertThat(told).singleElement().asString().contains("is a copy of", root.toString());
  }

  @Test
  void rootsAreRememberedUntilTheyAreRemovedAndTheNameForEver() throws IOException {
    Path second = recordOf(job).claimIn(Path.of("/tmp"));
    assertThat(recordOf(job).roots()).containsOnlyKeys(root, second);

    recordOf(job).forgetRoots();
    assertThat(recordOf(job).roots()).isEmpty();
    assertThat(recordOf(job).claimIn(DISK)).isEqualTo(root);
  }
}
