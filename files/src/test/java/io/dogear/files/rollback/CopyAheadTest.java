package io.dogear.files.rollback;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.files.format.JobLocation;
import io.dogear.files.format.JournalSegment;
import io.dogear.files.journal.FileJournal;
import io.dogear.files.journal.OpenMode;
import io.dogear.store.disk.SimulatedFiles;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** How much the journal copies, and how often it fsyncs, while a rank overwrites an old file. */
class CopyAheadTest {
  private static final Path HOME = Path.of("/project");
  private static final int PAGE = 1 << 16;
  private static final int BLOCK = 4 << 20;
  private static final String OLD = "0123456789abcdef".repeat((BLOCK + 3 * PAGE) / 16) + "end";

  private final SimulatedFiles disk = new SimulatedFiles(1, null);
  private final JobLocation location = new JobLocation(HOME, HOME.resolve("job/files"));
  private final FileRollback rollback = new FileRollback(disk, location, _ -> false, () -> {});
  private FileJournal journal;
  private FileProgram rank;
  private int entryFsyncs;

  @BeforeEach
  void start() throws IOException {
    disk.makeDirectoriesDurably(location.journal(), 0700);
    new FileProgram(disk, HOME, null).write("grid", OpenMode.REPLACE, 0, OLD);
    disk.sync();
    disk.pass(1_000_000_000);
    rollback.startAfresh();
    journal = new FileJournal(disk, location, 0, 1);
    rank = new FileProgram(disk, HOME, journal);
    disk.after =
        (operation, path) -> {
          if (operation.equals("fsync") && path.toString().endsWith(".entries")) {
            entryFsyncs++;
          }
        };
  }

  @Test
  void aBlockIsCopiedWholeOnlyAfterManyOfItsPagesAndThenTheNextAtOnce() throws IOException {
    overwritePages(0, 8);
    assertThat(copiedBytes()).isEqualTo(8 * PAGE);
    overwritePages(8, 9);
    assertThat(copiedBytes()).isEqualTo(BLOCK);
    rank.write("grid", OpenMode.UPDATE, BLOCK + PAGE, "x");
    assertThat(copiedBytes()).isEqualTo(OLD.length());

    assertRolledBackAfterLossOfPower();
  }

  @Test
  void nothingIsCopiedAheadIfRoomIsShort() throws IOException {
    disk.freeBytes = 4L * BLOCK;
    overwritePages(0, 10);
    assertThat(copiedBytes()).isEqualTo(10 * PAGE);
  }

  @Test
  void nothingIsCopiedAheadOnANetworkDisk() throws IOException {
    journal = new FileJournal(SkewedHost.of(disk, 0, true), location, 0, 1);
    rank = new FileProgram(disk, HOME, journal);
    overwritePages(0, 10);
    assertThat(copiedBytes()).isEqualTo(10 * PAGE);
  }

  @Test
  void emptyingAnOldFileFsyncsTheEntriesOnce() throws IOException {
    rank.write("grid", OpenMode.REPLACE, 0, "new");
    disk.fsync(HOME.resolve("grid"));
    assertThat(entryFsyncs).isEqualTo(1);

    assertRolledBackAfterLossOfPower();
  }

  @Test
  void aNewFileThatWasFilledUnseenIsRemovedAlthoughItsLoanIsLost() throws IOException {
    FileProgram.Handle copy = rank.open("copy", OpenMode.UPDATE);
    int before = entryFsyncs;
    journal.unobserved().lend(copy.output(), 0, 0, () -> false);
    assertThat(entryFsyncs).isEqualTo(before);
    new FileProgram(disk, HOME, null).write("copy", OpenMode.UPDATE, 0, "unseen");
    disk.fsync(HOME.resolve("copy"));
    disk.fsync(HOME);

    assertRolledBackAfterLossOfPower();
    assertThat(disk.status(HOME.resolve("copy"))).isNull();
  }

  /** Writes a byte into every other page. */
  private void overwritePages(int from, int to) throws IOException {
    for (int page = from; page < to; page++) {
      rank.write("grid", OpenMode.UPDATE, 2L * page * PAGE, "x");
    }
  }

  private long copiedBytes() throws IOException {
    return disk.status(
            new JournalSegment(location.journal(), 0, journal.history().attempt(), 0).data())
        .size();
  }

  private void assertRolledBackAfterLossOfPower() throws IOException {
    disk.fsync(HOME.resolve("grid"));
    disk.closeAll();
    disk.losePowerAndUnsyncedBytes();
    rollback.toStart();
    assertThat(new String(disk.readAll(HOME.resolve("grid")), ISO_8859_1).equals(OLD)).isTrue();
  }
}
