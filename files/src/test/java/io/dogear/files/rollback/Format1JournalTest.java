package io.dogear.files.rollback;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dogear.base.failure.RestartRefusedException;
import io.dogear.files.format.JobLocation;
import io.dogear.files.journal.FileJournal;
import io.dogear.files.journal.OpenMode;
import io.dogear.store.disk.SimulatedFiles;
import io.dogear.store.part.MemoryParts;
import io.dogear.store.part.PartSource;
import io.dogear.store.part.SmallParts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * A journal that format 1 wrote. Two ranks ran in {@code /project}, took two checkpoints, wrote on
 * and were killed. The fixture has their files, their journal, their parts {@code files}, and the
 * files as they were at each checkpoint.
 */
class Format1JournalTest {
  private static final Path FIXTURE =
      Path.of(System.getProperty("dogear.root"), "files/src/test/fixtures/format-1-journal");
  private static final Path HOME = Path.of("/project");

  private final SimulatedFiles disk = new SimulatedFiles(1, null);

  @BeforeEach
  void loadTheProject() throws IOException {
    load(FIXTURE.resolve("project"), disk, HOME);
  }

  private static void load(Path from, SimulatedFiles files, Path to) throws IOException {
    try (Stream<Path> tree = Files.walk(from)) {
      for (Path file : tree.filter(Files::isRegularFile).toList()) {
        Path target = to.resolve(from.relativize(file));
        files.makeDirectories(target.getParent(), 0755);
        byte[] bytes = Files.readAllBytes(file);
        files.openToWrite(target).write(0, bytes, bytes.length);
      }
    }
  }

  private static List<PartSource> checkpoint(int number) throws IOException {
    List<PartSource> ranks = new ArrayList<>();
    for (int rank = 0; rank < 2; rank++) {
      MemoryParts parts = new MemoryParts();
      SmallParts.write(
          parts, "files", Files.readAllBytes(FIXTURE.resolve("parts/" + number + "-" + rank)));
      ranks.add(parts);
    }
    return ranks;
  }

  private static Map<String, String> filesAt(int number) throws IOException {
    SimulatedFiles expected = new SimulatedFiles(1, null);
    load(FIXTURE.resolve("at-" + number), expected, HOME);
    return expected.describe(HOME);
  }

  private FileRollback rollbackIn(Path home) {
    return new FileRollback(
        disk, new JobLocation(home, home.resolve("job/files")), _ -> false, () -> {});
  }

  @Test
  void aRollbackCrossesSegmentsOfBothFormats() throws IOException {
    rollbackIn(HOME).toCheckpoint(checkpoint(2), null);
    assertThat(disk.describe(HOME)).isEqualTo(filesAt(2));

    FileProgram resumed =
        new FileProgram(
            disk,
            HOME,
            new FileJournal(disk, new JobLocation(HOME, HOME.resolve("job/files")), 0, 2));
    resumed.append("log", "more");
    resumed.rename("state", "elsewhere");
    resumed.write("grid", OpenMode.UPDATE, 1, "###");

    rollbackIn(HOME).toCheckpoint(checkpoint(1), null);
    assertThat(disk.describe(HOME)).isEqualTo(filesAt(1));
  }

  @Test
  void aCopyOfTheProjectIsRefusedAndTheOriginalIsLeftAlone() throws IOException {
    Path copy = Path.of("/copy");
    disk.copyTree(HOME, copy);
    Map<String, String> before = disk.describe(HOME);
    List<PartSource> checkpoint = checkpoint(2);

    assertThatThrownBy(() -> rollbackIn(copy).toCheckpoint(checkpoint, null))
        .isInstanceOf(RestartRefusedException.class)
        .hasMessageContaining("belongs to the project in /project");
    assertThat(disk.describe(HOME)).isEqualTo(before);
  }
}
