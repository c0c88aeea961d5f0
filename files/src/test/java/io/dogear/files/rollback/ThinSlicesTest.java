package io.dogear.files.rollback;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.files.format.JobLocation;
import io.dogear.files.format.JournalSegment;
import io.dogear.files.format.SegmentReader;
import io.dogear.files.journal.FileJournal;
import io.dogear.files.journal.OpenMode;
import io.dogear.store.disk.SimulatedFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** What the journal keeps while a rank overwrites a matrix one column at a time. */
class ThinSlicesTest {
  private static final Path HOME = Path.of("/project");
  private static final int ROWS = 16;
  private static final int COLUMNS = 4096;

  private final SimulatedFiles disk = new SimulatedFiles(1, null);
  private final JobLocation location = new JobLocation(HOME, HOME.resolve("job/files"));

  @Test
  void oneSliceCopiesOnlyItsOwnBytesAndManySlicesShareTheirEntries() throws IOException {
    disk.makeDirectoriesDurably(location.journal(), 0700);
    String old = "0123456789abcdef".repeat(ROWS * COLUMNS / 16);
    new FileProgram(disk, HOME, null).write("matrix", OpenMode.REPLACE, 0, old);
    FileRollback rollback = new FileRollback(disk, location, _ -> false, () -> {});
    rollback.startAfresh();
    FileProgram rank = new FileProgram(disk, HOME, new FileJournal(disk, location, 0, 1));

    writeColumn(rank, 0);
    JournalSegment segment =
        JournalSegment.list(disk, location.journal(), JournalSegment.JOURNAL).keySet().stream()
            .filter(each -> each.rank() == 0)
            .findAny()
            .orElseThrow();
    assertThat(disk.readAll(segment.data())).hasSize(ROWS);
    for (int column = 1; column < 100; column++) {
      writeColumn(rank, column);
    }
    assertThat(new SegmentReader(disk, segment).read()).hasSizeLessThan(10 * ROWS);

    rollback.toStart();
    assertThat(new String(disk.readAll(HOME.resolve("matrix")), ISO_8859_1)).isEqualTo(old);
  }

  private static void writeColumn(FileProgram rank, int column) throws IOException {
    rank.writePieces(
        "matrix", LongStream.range(0, ROWS).mapToObj(row -> row * COLUMNS + column).toList(), "x");
  }
}
