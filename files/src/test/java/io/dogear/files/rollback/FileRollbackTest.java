package io.dogear.files.rollback;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.base.failure.RestartRefusedException;
import io.dogear.files.format.FileInventory;
import io.dogear.files.format.FileName;
import io.dogear.files.format.FileStamp;
import io.dogear.files.format.JobLocation;
import io.dogear.files.format.UnreachedRanks;
import io.dogear.files.journal.FileClaims;
import io.dogear.files.journal.FileJournal;
import io.dogear.files.journal.OpenMode;
import io.dogear.files.journal.UnobservedWrites;
import io.dogear.store.disk.FailedFsyncException;
import io.dogear.store.disk.FileHandle;
import io.dogear.store.disk.FileLayer;
import io.dogear.store.disk.FileStatus;
import io.dogear.store.disk.SimulatedFiles;
import io.dogear.store.part.MemoryParts;
import io.dogear.store.part.PartSource;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a user sees of a rollback, beyond the contents of the files that the model test checks. */
class FileRollbackTest {
  private static final List<PartSource> START = List.of();
  private static final Path HOME = Path.of("/project");
  private static final Path FILES = HOME.resolve("job/files");
  private static final long MINUTE = 60_000_000_000L;

  private final SimulatedFiles disk = new SimulatedFiles(1, null);
  private final FileProgram user = new FileProgram(disk, HOME, null);
  private final List<FileJournal> journals = new ArrayList<>();
  private FileRollback rollback = at(HOME, FILES);

  private FileRollback at(Path home, Path files) {
    return new FileRollback(disk, new JobLocation(home, files), _ -> false, () -> {});
  }

  @BeforeEach
  void startTwoRanks() throws IOException {
    disk.makeDirectoriesDurably(FILES, 0700);
    rollback.startAfresh();
    launch(START);
  }

  private void launch(List<PartSource> from) throws IOException {
    journals.clear();
    for (int rank = 0; rank < 2; rank++) {
      journals.add(new FileJournal(disk, new JobLocation(HOME, FILES), rank, 2));
      for (FileStamp stamp :
          from.isEmpty() ? List.<FileStamp>of() : FileInventory.read(from.get(rank)).stamps()) {
        journals.get(rank).inherit(stamp, stamp.name().real());
      }
    }
  }

  private FileProgram rank(int rank) {
    return new FileProgram(disk, HOME, journals.get(rank));
  }

  private List<PartSource> checkpoint(long number) throws IOException {
    List<PartSource> ranks = new ArrayList<>();
    for (FileJournal journal : journals) {
      MemoryParts parts = new MemoryParts();
      journal.cut(number, Map.of(), Set.of(), List.of(), parts);
      ranks.add(parts);
    }
    for (FileJournal journal : journals) {
      journal.settle(number);
      journal.fsync();
    }
    return ranks;
  }

  private List<String> restart(List<PartSource> checkpoint) throws IOException {
    disk.pass(MINUTE);
    List<String> lines =
        checkpoint.isEmpty() ? rollback.toStart() : rollback.toCheckpoint(checkpoint, null);
    launch(checkpoint);
    return lines;
  }

  private void assertRefused(List<PartSource> checkpoint, String words) throws IOException {
    Map<String, String> before = disk.describe(HOME);
    assertThatThrownBy(() -> restart(checkpoint))
        .isInstanceOf(RestartRefusedException.class)
        .hasMessageContaining(words);
    assertThat(disk.describe(HOME)).isEqualTo(before);
  }

  private String read(Object name) throws IOException {
    return new String(disk.readAll(HOME.resolve(name.toString())), ISO_8859_1);
  }

  private void replace(Path file, byte[] bytes) throws IOException {
    try (FileHandle out = disk.openToWrite(file)) {
      out.write(0, bytes, bytes.length);
      out.setLength(bytes.length);
    }
  }

  private long journalBytes(Path path) throws IOException {
    FileStatus status = disk.status(path);
    long bytes = status.size();
    for (String name : disk.list(path)) {
      bytes += journalBytes(path.resolve(name));
    }
    return bytes;
  }

  @Test
  void whatIsCutOffIsKeptAndNamed() throws IOException {
    rank(0).append("log", "kept ");
    List<PartSource> checkpoint = checkpoint(1);
    rank(0).append("log", "lost");
    rank(1).append("new", "also lost");

    List<String> kept =
        restart(checkpoint).stream()
            .map(line -> line.substring(line.indexOf(FILES.toString())))
            .toList();

    assertThat(kept.getFirst()).endsWith("log.from-5");
    assertThat(List.of(read(kept.getFirst()), read(kept.getLast())))
        .containsExactly("lost", "also lost");
  }

  @Test
  void twoJobsThatAppendToOneFileEachTakeOutOnlyTheirOwnRows() throws IOException {
    Path otherFiles = HOME.resolve("other/files");
    FileRollback otherRollback = at(HOME, otherFiles);
    otherRollback.startAfresh();
    FileJournal otherJournal = new FileJournal(disk, new JobLocation(HOME, otherFiles), 0, 1);
    FileProgram other = new FileProgram(disk, HOME, otherJournal);
    rank(0).append("results", "A1 ");
    List<PartSource> checkpoint = checkpoint(1);
    rank(0).append("results", "A2 ");
    other.append("results", "B1 ");
    MemoryParts otherCheckpoint = new MemoryParts();
    otherJournal.cut(1, Map.of(), Set.of(), List.of(), otherCheckpoint);
    rank(1).append("results", "A3 ");
    other.append("results", "B2 ");

    assertThat(restart(checkpoint))
        .anyMatch(line -> line.startsWith("/project/results keeps 6 bytes"));
    assertThat(read("results")).isEqualTo("A1 B1 B2 ");
    rank(0).append("results", "A2 ");
    otherRollback.toCheckpoint(List.of(otherCheckpoint), null);
    assertThat(read("results")).isEqualTo("A1 B1 A2 ");
  }

  @Test
  void aChangedInputIsRefusedByNameEvenIfItsTimeIsTheSame() throws IOException {
    user.append("input", "one");
    rank(0).read("input");
    List<PartSource> checkpoint = checkpoint(1);
    rank(0).append("log", "later");
    FileStatus status = disk.status(HOME.resolve("input"));
    user.write("input", OpenMode.REPLACE, 0, "two");
    disk.setAttributes(HOME.resolve("input"), status.mode(), status.modified());

    assertRefused(checkpoint, "the input /project/input has changed");
    assertThat(rollback.queries().obstacle(checkpoint, true))
        .isEqualTo("the input /project/input has changed");

    user.write("input", OpenMode.REPLACE, 0, "one");
    assertThat(rollback.queries().obstacle(checkpoint, true)).isNull();
    restart(checkpoint);
    assertThat(disk.describe(HOME)).containsOnlyKeys("", "/input");
  }

  @Test
  void aShortenedOutputIsRefusedUntilTheUserListsIt() throws IOException {
    rank(0).append("log", "12345");
    List<PartSource> checkpoint = checkpoint(1);
    rank(0).append("log", "6");
    user.write("log", OpenMode.REPLACE, 0, "12");

    assertRefused(
        checkpoint, "/project/log has changed: it held 5 bytes at the checkpoint, and now has 2");

    replace(FILES.resolve("ignore"), "\r\n./log \r\n".getBytes(UTF_8));
    restart(checkpoint);
    assertThat(read("log")).isEqualTo("12");
  }

  @Test
  void everyClosedOutputIsCheckedHoweverManyThereAre() throws IOException {
    for (int frame = 0; frame < 1100; frame++) {
      rank(0).write("frame" + frame, OpenMode.REPLACE, 0, "pixels");
    }
    List<PartSource> checkpoint = checkpoint(1);
    user.write("frame0", OpenMode.UPDATE, 0, "P");

    assertRefused(checkpoint, "the output /project/frame0 has changed");
  }

  @Test
  void finishedOutputsAndClosedInputsMayBeTakenAwayButScratchFilesMayNot() throws IOException {
    user.append("input", "one");
    rank(0).read("input");
    rank(0).write("frame", OpenMode.REPLACE, 0, "pixels");
    rank(0).write("spill", OpenMode.REPLACE, 0, "41");
    rank(1).read("spill");
    List<PartSource> checkpoint = checkpoint(1);
    user.delete("input");
    user.delete("frame");

    assertThat(restart(checkpoint))
        .singleElement()
        .asString()
        .contains("/project/frame")
        .doesNotContain("input");

    user.delete("spill");
    assertRefused(checkpoint, "/project/spill is gone");
  }

  @Test
  void anOutsidersChangeWhileTheJobRanIsNotRolledBack() throws IOException {
    user.append("table", "........");
    List<PartSource> checkpoint = checkpoint(1);
    FileProgram.Handle table = rank(0).open("table", OpenMode.UPDATE);
    rank(0).write(table, 6, "a");
    disk.pass(MINUTE);
    user.write("table", OpenMode.UPDATE, 3, "#");
    disk.pass(MINUTE);
    rank(0).write(table, 0, "b");

    assertRefused(checkpoint, "/project/table has been written to by someone else");
  }

  @Test
  void whatAChildWroteAtANameThatTheProgramFreedOrEmptiedIsUndone() throws IOException {
    user.append("answer", "old");
    user.append("emptied", "old");
    disk.pass(MINUTE);
    List<PartSource> checkpoint = checkpoint(1);
    Map<String, String> then = disk.describe(HOME);
    rank(0).delete("answer");
    rank(0).close(rank(0).open("emptied", OpenMode.REPLACE));
    journals.getFirst().unobserved().starting("solver -o answer", () -> true);
    disk.pass(MINUTE);
    user.append("answer", "the child's");
    user.append("emptied", "the child's");
    journals.getFirst().unobserved().collect();

    assertThat(restart(checkpoint))
        .contains("a child process will run a second time: solver -o answer");
    assertThat(disk.describe(HOME)).isEqualTo(then);

    rank(0).delete("answer");
    journals.getFirst().unobserved().starting("sleep 60", () -> false);
    disk.pass(MINUTE);
    user.append("answer", "someone else's");
    assertRefused(checkpoint, "/project/answer holds something that this job did not put there");
  }

  @Test
  void aToolsResultThatTheProgramReadsAndItsWorkDirectoryAreUndone() throws IOException {
    UnobservedWrites loans = journals.getFirst().unobserved();
    loans.starting("solver", () -> true);
    user.append("answer", "first");
    loans.collect();
    rank(0).read("answer");
    List<PartSource> checkpoint = checkpoint(1);
    Map<String, String> then = disk.describe(HOME);
    rank(0).makeDirectory("work");
    loans.starting("solver", () -> true);
    user.write("answer", OpenMode.REPLACE, 0, "second");
    user.makeDirectory("work/deeper");
    user.append("work/deeper/notes", "the child's");
    loans.collect();

    restart(checkpoint);

    assertThat(disk.describe(HOME)).isEqualTo(then);
  }

  @Test
  void aBranchKeepsTwoNamesOfOneFileTogether() throws IOException {
    rank(0).append("one", "1");
    rank(0).makeHardLink("two", "one");
    List<PartSource> checkpoint = checkpoint(1);
    Map<String, String> then = disk.describe(HOME);
    rank(0).append("two", "2");
    Path branch = Path.of("/branch");
    disk.makeDirectoriesDurably(branch.resolve("job"), 0755);
    disk.setAttributes(branch, 0700, 0);

    at(branch, branch.resolve("job/files")).toCheckpoint(checkpoint, FILES);

    assertThat(disk.describe(branch)).isEqualTo(then).containsEntry("/two", "FILE 644 1 = /one");
  }

  @Test
  void anOlderFileThatWasMovedOntoTheJobsIsNotTakenForTheJobs() throws IOException {
    user.append("precious", "the user's");
    disk.pass(MINUTE);
    rank(0).write("out", OpenMode.UPDATE, 20, "b");
    rank(0).write("out", OpenMode.UPDATE, 0, "a");
    user.rename("precious", "out");

    assertRefused(START, "/project/out was last modified at a time when the job was not");
  }

  @Test
  void aLinkThatTheProgramWentThroughMustPointWhereItDid() throws IOException {
    user.makeSymbolicLink("current", "v1");
    journals.getFirst().following(FileName.fixed(HOME.resolve("current")));
    List<PartSource> checkpoint = checkpoint(1);
    restart(checkpoint);
    user.delete("current");
    user.makeSymbolicLink("current", "v2");

    assertRefused(checkpoint, "the symbolic link /project/current points somewhere else");
  }

  @Test
  void directoriesThatTheProgramHasWriteProtectedAreRolledBack() throws IOException {
    user.makeDirectory("old");
    user.append("old/file", "1");
    user.setMode("old", 0555);
    Map<String, String> then = disk.describe(HOME);
    rank(0).setMode("old", 0755);
    rank(0).delete("old/file");
    rank(0).makeDirectory("new");
    rank(0).append("new/file", "2");
    rank(0).setMode("new", 0555);
    Map<String, String> crashed = disk.describe(HOME);

    restart(START);
    assertThat(disk.describe(HOME)).isEqualTo(then);
    rollback.revert();
    assertThat(disk.describe(HOME)).isEqualTo(crashed);
  }

  @Test
  void aFileThatHasGainedAHardLinkIsNotCutBackUnderIt() throws IOException {
    rank(0).append("log", "1");
    List<PartSource> checkpoint = checkpoint(1);
    rank(0).append("log", "2");
    user.makeHardLink("backup", "log");

    restart(checkpoint);
    rank(0).append("log", "3");

    assertThat(List.of(read("log"), read("backup"))).containsExactly("13", "12");
  }

  @Test
  void theJournalGrowsWithNeitherNewFilesNorRenamesNorRepeatedWrites() throws IOException {
    String large = "x".repeat(200_000);
    user.append("old", large);
    List<PartSource> checkpoint = checkpoint(1);
    Map<String, String> then = disk.describe(HOME);
    rank(0).rename("old", "moved");
    rank(1).write("part", OpenMode.REPLACE, 0, large);
    rank(1).write("part", OpenMode.UPDATE, 0, "header");
    rank(0).rename("part", "merged");
    rank(0).delete("merged");
    FileProgram.Handle counter = rank(0).open("counter", OpenMode.REPLACE);
    for (int i = 0; i < 1000; i++) {
      rank(0).write(counter, i * 7 % 100, "c");
    }

    assertThat(journalBytes(FILES.resolve("journal"))).isLessThan(4000);
    restart(checkpoint);
    assertThat(disk.describe(HOME)).isEqualTo(then);
  }

  @Test
  void damageToAnyByteOfTheJournalIsRefusedOrHarmless() throws IOException {
    rank(0).append("log", "12345");
    List<PartSource> checkpoint = checkpoint(1);
    rank(0).write("log", OpenMode.REPLACE, 0, "x");
    rank(0).append("other", "y");
    int refusals = 0;
    for (String name : List.of("1-1-0.entries", "1-1-0.data")) {
      Path file = FILES.resolve("journal").resolve(name);
      byte[] whole = disk.readAll(file);
      for (int i = 0; i < 2 * whole.length; i++) {
        byte[] damaged = Arrays.copyOf(whole, i % 2 == 0 ? whole.length : i / 2);
        if (i % 2 == 0) {
          damaged[i / 2] ^= 4;
        }
        SimulatedFiles copy = disk.copy();
        copy.openToWrite(file).setLength(0);
        copy.openToWrite(file).write(0, damaged, damaged.length);
        try {
          new FileRollback(copy, new JobLocation(HOME, FILES), _ -> false, () -> {})
              .toCheckpoint(checkpoint, null);
          assertThat(copy.describe(HOME))
              .as("%s, %d", name, i)
              .containsOnlyKeys("", "/log")
              .containsValue("FILE 644 12345");
        } catch (RestartRefusedException e) {
          refusals++;
          assertThat(copy.describe(HOME)).isEqualTo(disk.describe(HOME));
        }
      }
    }
    assertThat(refusals).isPositive();
  }

  @Test
  void withoutItsJournalACheckpointNeedsItsFilesExactly() throws IOException {
    rank(0).append("log", "1");
    List<PartSource> checkpoint = checkpoint(1);
    rank(0).append("log", "2");
    disk.deleteTree(FILES.resolve("journal"));

    assertRefused(checkpoint, "/project/log has changed");

    user.resize("log", 1);
    for (int attempt = 0; attempt < 2; attempt++) {
      restart(checkpoint);
      assertThat(disk.describe(HOME)).containsOnlyKeys("", "/log").containsValue("FILE 644 1");
      rank(0).append("log", "3");
      rank(1).append("new", "4");
    }
  }

  @Test
  void aChangeWithNoRoomGoesAheadAndBarsOnlyTheCheckpointsBeforeIt() throws IOException {
    user.append("huge", "x".repeat(1000));
    rank(0).append("log", "1");
    List<PartSource> before = checkpoint(1);
    disk.freeBytes = 1500;
    rank(0).write("huge", OpenMode.REPLACE, 0, "y");
    rank(0).append("log", "2");
    List<PartSource> after = checkpoint(2);

    assertThat(rollback.queries().obstacle(before, false)).contains("/project/huge", "no room");
    assertThat(rollback.queries().obstacle(after, false)).isNull();
    assertRefused(before, "/project/huge: there was no room");

    replace(FILES.resolve("ignore"), "/project/huge\n".getBytes(UTF_8));
    restart(before);
    assertThat(List.of(read("huge"), read("log"))).containsExactly("y", "1");
  }

  @Test
  void withNoRoomToKeepWhatIsCutOffTheRestartWaitsForRoom() throws IOException {
    rank(0).append("log", "1");
    List<PartSource> checkpoint = checkpoint(1);
    rank(0).append("log", "x".repeat(1000));

    disk.freeBytes = 900;
    assertRefused(
        checkpoint,
        "no room to keep the 1000 bytes that the restart would cut off from /project/log");

    disk.freeBytes = 1500;
    assertThat(restart(checkpoint))
        .singleElement()
        .asString()
        .contains("is in /project/dogear-cut-off-");
    assertThat(read("log")).isEqualTo("1");
  }

  @Test
  void aCopyOfTheJobDirectoryTakesTheOriginalsPlaceOnlyUntilThatRunsAgain() throws IOException {
    rank(0).append("log", "1");
    List<PartSource> checkpoint = checkpoint(1);
    rank(0).append("log", "2");
    disk.copyTree(HOME.resolve("job"), Path.of("/early"));
    restart(checkpoint);
    rank(0).append("log", "2");
    disk.copyTree(HOME.resolve("job"), Path.of("/late"));

    rollback = at(HOME, Path.of("/early/files"));
    assertRefused(checkpoint, "/project/log belongs to the job in /project/job");

    at(HOME, Path.of("/late/files")).toCheckpoint(checkpoint, null);
    assertThat(read("log")).isEqualTo("1");
  }

  @Test
  void checkpointsThatTheJournalNoLongerReachesAreRefused() throws IOException {
    rank(0).append("log", "0");
    List<PartSource> first = checkpoint(1);
    rank(0).append("log", "1");
    List<PartSource> second = checkpoint(2);

    rollback.prune(1);
    assertRefused(START, "--fresh");
    restart(first);
    assertRefused(second, "before checkpoint 2");
  }

  @Test
  void checkpointsThatWereUndoneOrAreAnEarlierRunsHaveNoUseForTheJournal() throws IOException {
    List<PartSource> first = checkpoint(1);
    rank(0).append("log", "1");
    PartSource second = checkpoint(2).getFirst();
    restart(first);

    assertThat(rollback.queries().serves(first.getFirst())).isTrue();
    assertThat(rollback.queries().serves(second)).isFalse();
    rollback.startAfresh();
    assertThat(rollback.queries().serves(first.getFirst())).isFalse();
  }

  @Test
  void aLaterCheckpointThatHadWrittenNothingSurvivesARunFromAnEarlierOne() throws IOException {
    List<PartSource> first = checkpoint(1);
    List<PartSource> second = checkpoint(2);
    restart(first);
    for (int attempt = 0; attempt < 2; attempt++) {
      rank(0).append("log", "result");
      restart(second);
      assertThat(disk.describe(HOME)).containsOnlyKeys("");
    }
  }

  @Test
  void ranksMayRaceToMakeAndToRemoveOneFile() throws IOException {
    user.append("shared", "old");
    FileName shared = FileName.fixed(HOME.resolve("shared"));
    FileJournal.Completion loser = journals.get(1).names().removing(shared);
    rank(0).delete("shared");
    loser.complete(false);
    journals.get(1).contents().opening(shared, OpenMode.APPEND);
    rank(0).append("shared", "new");

    restart(START);

    assertThat(disk.describe(HOME)).containsOnlyKeys("", "/shared").containsValue("FILE 644 old");
  }

  @Test
  void aForceThatEndsAfterTheNextCutLeavesThatCutsBytesToBeForced() throws IOException {
    FileJournal journal = journals.getFirst();
    rank(0).append("log", "1");
    journal.cut(1, Map.of(), Set.of(), List.of(), new MemoryParts());
    disk.afterNextFsync(
        HOME.resolve("log"),
        () -> {
          rank(0).append("log", "2");
          journal.cut(2, Map.of(), Set.of(), List.of(), new MemoryParts());
        });

    journal.fsync();
    assertThat(disk.isDurable(HOME.resolve("log"))).isFalse();
    journal.fsync();
    assertThat(disk.isDurable(HOME.resolve("log"))).isTrue();
  }

  @Test
  void noCheckpointFollowsAFailedFsyncUntilARestartHasWrittenTheFileAgain() throws IOException {
    Path log = HOME.resolve("log");
    List<PartSource> first = checkpoint(1);
    rank(0).append("log", "1");
    disk.afterNextFsync(
        log,
        () -> {
          throw new FailedFsyncException(log, new IOException("Input/output error"));
        });

    assertThatThrownBy(() -> checkpoint(2)).hasMessage(log + ": Input/output error");
    assertThatThrownBy(() -> checkpoint(3)).hasMessageContaining("an earlier fsync failed (" + log);
    restart(first);
    rank(0).append("log", "1");
    checkpoint(4);
    assertThat(disk.isDurable(log)).isTrue();
  }

  @Test
  void aFailureToOpenAFileForItsFsyncCostsOnlyOneCheckpoint() throws IOException {
    Path log = HOME.resolve("log");
    rank(0).append("log", "1");
    disk.afterNextFsync(
        log,
        () -> {
          throw new IOException("Too many open files");
        });

    assertThatThrownBy(() -> checkpoint(1)).hasMessage("Too many open files");
    checkpoint(2);
    assertThat(disk.isDurable(log)).isTrue();
  }

  @Test
  void aFinishedJobsFilesAreMadeDurable() throws IOException {
    checkpoint(1);
    rank(1).write("draft", OpenMode.REPLACE, 0, "42");
    rank(0).rename("draft", "result");
    rank(0).append("result", "!");
    assertThat(disk.isDurable(HOME.resolve("result"))).isFalse();

    rollback.fsyncChanges(1);

    assertThat(disk.isDurable(HOME.resolve("result"))).isTrue();
  }

  @Test
  void aLockThatPassesToARankThatHasNotCutDeclinesTheCheckpoint() throws IOException {
    FileClaims.Use lock = new FileClaims.Use(HOME.resolve("count"), FileClaims.Kind.EXCLUSIVE_LOCK);
    rank(1).write("count", OpenMode.REPLACE, 0, "5");
    journals.get(1).claims().locked(lock);
    journals.get(0).cut(1, Map.of(), Set.of(lock), List.of(), new MemoryParts());
    journals.get(1).cut(1, Map.of(), Set.of(), List.of(), new MemoryParts());
    journals.get(1).claims().check(1);

    journals.get(0).cut(2, Map.of(), Set.of(), List.of(), new MemoryParts());
    journals.get(0).claims().locking(lock);
    journals.get(1).claims().locked(lock);
    journals.get(1).cut(2, Map.of(), Set.of(), List.of(), new MemoryParts());
    journals.get(0).claims().check(2);
    assertThatThrownBy(() -> journals.get(1).claims().check(2))
        .hasMessageContaining("count over from rank 0");
  }

  enum LinkFate {
    STAYS,
    DELETED_LATE,
    DELETED_EARLY,
    RENAMED_EARLY
  }

  /** Rank 0 stamps "one" and cuts. Rank 1 writes through the hard link "two", and cuts later. */
  private List<PartSource> cutAroundAWriteThroughALink(LinkFate fate, boolean foreignWrite)
      throws IOException {
    rank(0).write("one", OpenMode.REPLACE, 0, "old text");
    rank(0).makeHardLink("two", "one");
    MemoryParts first = new MemoryParts();
    journals.get(0).cut(1, Map.of(), Set.of(), List.of(), first);
    disk.pass(MINUTE);
    rank(1).write("two", OpenMode.UPDATE, 0, "new");
    switch (fate) {
      case STAYS -> {}
      case DELETED_LATE -> rank(1).delete("two");
      case DELETED_EARLY -> rank(0).delete("two");
      case RENAMED_EARLY -> rank(0).rename("two", "three");
    }
    MemoryParts second = new MemoryParts();
    journals.get(1).cut(1, Map.of(), Set.of(), List.of(), second);
    if (foreignWrite) {
      // As rsync --inplace --times does, this leaves the modification time as it was.
      FileStatus before = disk.status(HOME.resolve("one"));
      user.write("one", OpenMode.UPDATE, 4, "####");
      disk.setAttributes(HOME.resolve("one"), before.mode(), before.modified());
    }
    return List.of(first, second);
  }

  @ParameterizedTest
  @EnumSource
  void aLateRanksWriteThroughAnotherHardLinkBelongsToTheCheckpoint(LinkFate fate)
      throws IOException {
    List<PartSource> checkpoint = cutAroundAWriteThroughALink(fate, false);
    restart(checkpoint);
    restart(checkpoint);
    assertThat(read("one")).isEqualTo("new text");
  }

  @ParameterizedTest
  @EnumSource
  void aForeignWriteIsNotTakenForAWriteThroughAnotherHardLink(LinkFate fate) throws IOException {
    assertRefused(cutAroundAWriteThroughALink(fate, true), "/project/one has changed");
  }

  @Test
  void aBurstOfNewFilesIsNotFsyncedOneByOneAndALossOfPowerNeverLeavesOneBehindUnnoticed()
      throws IOException {
    int[] fsyncs = {0};
    disk.after = (operation, _) -> fsyncs[0] += operation.equals("fsync") ? 1 : 0;
    int refusals = 0;
    for (int round = 0; round < 10; round++) {
      fsyncs[0] = 0;
      for (int i = 0; i < 100; i++) {
        rank(0).write("part" + i, OpenMode.REPLACE, 0, "x");
      }
      assertThat(fsyncs[0]).isLessThan(25);
      disk.fsync(HOME);
      disk.losePower();
      disk.pass(MINUTE);
      user.append("notes", "x");
      try {
        restart(START);
      } catch (RestartRefusedException e) {
        refusals++;
        assertThat(e)
            .hasMessageContaining("while the job was making files in /project")
            .hasMessageNotContaining("notes");
        for (int i = 0; i < 100; i++) {
          user.delete("part" + i);
        }
        restart(START);
      }
      assertThat(disk.list(HOME)).containsExactly("job", "notes");
    }
    assertThat(refusals).isPositive();
  }

  /** Makes files until the entry of the next one is no longer fsynced. */
  private void startBurst() throws IOException {
    for (int i = 0; i < 17; i++) {
      rank(0).write("part" + i, OpenMode.REPLACE, 0, "");
    }
  }

  /** The names in the project reach the disk, and the journal keeps only what has been fsynced. */
  private void loseUnsyncedEntries() throws IOException {
    disk.fsync(HOME);
    disk.losePowerAndUnsyncedBytes();
  }

  @Test
  void aLostBurstIsNoticedUnderNamesThatTheJobHadRemovedBeforeTheCheckpoint() throws IOException {
    rank(0).write("again", OpenMode.REPLACE, 0, "");
    rank(0).delete("again");
    List<PartSource> checkpoint = checkpoint(1);
    disk.pass(MINUTE);
    startBurst();
    rank(0).write("again", OpenMode.REPLACE, 0, "");
    loseUnsyncedEntries();

    assertRefused(checkpoint, "whether the job made again there");
  }

  @Test
  void anOlderDraftThatReplacesAFileOfABurstIsNotLeftBehind() throws IOException {
    rank(0).write("draft", OpenMode.REPLACE, 0, "text");
    disk.pass(MINUTE);
    startBurst();
    rank(0).write("last", OpenMode.REPLACE, 0, "");
    rank(0).rename("draft", "last");
    loseUnsyncedEntries();

    restart(START);

    assertThat(disk.list(HOME)).containsExactly("job");
  }

  @Test
  void aFileSystemThatKeepsNoBirthTimesHasEachNewFilesEntryFsynced() throws IOException {
    disk.keepsBirthTimes = false;
    disk.pass(MINUTE);
    startBurst();
    FileProgram.Handle open = rank(0).open("last", OpenMode.REPLACE);
    disk.pass(MINUTE);
    rank(0).write(open, 0, "text");
    disk.fsync(HOME.resolve("last"));
    loseUnsyncedEntries();

    restart(START);

    assertThat(disk.list(HOME)).containsExactly("job");
  }

  @Test
  void aCopyOfAProjectWhoseHostWentDownInABurstDoesNotSuspectItsJobDirectory() throws IOException {
    disk.pass(MINUTE);
    startBurst();
    loseUnsyncedEntries();
    disk.setAttributes(FILES.getParent(), 0700, disk.now());
    disk.pass(MINUTE);
    Path copy = Path.of("/copy");
    disk.copyTree(HOME, copy);

    at(copy, copy.resolve("job/files")).toStart();

    assertThat(disk.list(copy)).containsExactly("job");
  }

  @Test
  void overwritesOnOneHostKeepTheirOrderWhenItsClockIsSetBack() throws IOException {
    user.append("counter", "0");
    long[] step = {0};
    for (int rank = 0; rank < 2; rank++) {
      FileLayer host = SkewedHost.of(disk, () -> step[0], true);
      journals.set(rank, new FileJournal(host, new JobLocation(HOME, FILES), rank, 2));
    }
    disk.pass(MINUTE);
    rank(0).write("counter", OpenMode.UPDATE, 0, "1");
    step[0] = -MINUTE / 2;
    rank(1).write("counter", OpenMode.UPDATE, 0, "2");

    restart(START);

    assertThat(read("counter")).isEqualTo("0");
  }

  /** A host on a network disk appends two rows, and goes down before the second has left it. */
  private void loseTheSecondOfTwoRows() throws IOException {
    user.append("results", "heading;");
    FileProgram.Handle log = rank(0).open("results", OpenMode.APPEND);
    rank(0).write(log, -1, "the first row;");
    disk.fsync(HOME.resolve("results"));
    rank(0).write(log, -1, "the second row;");
    rank(0).makeDirectory("later");
    loseUnsyncedEntries();
    disk.pass(MINUTE / 2);
    rollback =
        new FileRollback(
            SkewedHost.of(disk, 0, true), new JobLocation(HOME, FILES), _ -> false, () -> {});
  }

  @Test
  void whatALostHostLeftOfItsAppendsOnANetworkDiskIsRemoved() throws IOException {
    loseTheSecondOfTwoRows();

    restart(START);

    assertThat(read("results")).isEqualTo("heading;");
  }

  @Test
  void anotherJobsRowInThePlaceOfALostHostsIsNotRemoved() throws IOException {
    loseTheSecondOfTwoRows();
    user.append("results", "theirs;");

    assertRefused(START, "/project/results");
  }

  @Test
  void aBranchGetsAFileThatWasWrittenOnlyThroughALinkThatIsGone() throws IOException {
    user.append("table", "given");
    rank(0).makeHardLink("link", "table");
    rank(0).write("link", OpenMode.REPLACE, 0, "written");
    rank(0).delete("link");
    List<PartSource> checkpoint = checkpoint(1);
    Path branch = Path.of("/branch");
    disk.makeDirectoriesDurably(branch.resolve("job"), 0755);

    at(branch, branch.resolve("job/files")).toCheckpoint(checkpoint, FILES);

    assertThat(read("/branch/table")).isEqualTo("written");
  }

  @Test
  void aSupervisorThatIsReplacedDuringARollbackTakesNoFurtherStep() throws IOException {
    rank(0).write("first", OpenMode.REPLACE, 0, "1");
    rank(0).write("second", OpenMode.REPLACE, 0, "2");
    Runnable requireJob =
        () -> {
          if (JournalDirectory.unchecked(() -> disk.list(HOME)).size() < 3) {
            throw new IllegalStateException("replaced");
          }
        };
    rollback = new FileRollback(disk, new JobLocation(HOME, FILES), _ -> false, requireJob);

    assertThatThrownBy(() -> restart(START)).hasMessage("replaced");

    assertThat(disk.list(HOME)).hasSize(2);
    at(HOME, FILES).toStart();
    assertThat(disk.list(HOME)).containsExactly("job");
  }

  @Test
  void theCopiesOfASegmentLeaveHalfOfAQuota() throws IOException {
    String large = "x".repeat(2 << 20);
    user.append("first", large);
    user.append("second", large);
    disk.quotaBytes = 7 << 20;
    rank(0).write("first", OpenMode.REPLACE, 0, "short");
    assertThat(rollback.queries().gaps()).isEmpty();
    disk.quotaBytes -= 2 << 20;
    rank(0).write("second", OpenMode.REPLACE, 0, "short");

    assertRefused(START, "no room");
  }

  @Test
  void whatAnUnreachedRankWritesThroughAnOpenFileAfterTheRestartIsLost() throws IOException {
    rank(1).write("grid", OpenMode.REPLACE, 0, "saved");
    List<PartSource> checkpoint = checkpoint(1);
    FileProgram.Handle open = rank(1).open("grid", OpenMode.UPDATE);
    rank(1).write(open, 0, "later");
    UnreachedRanks.mark(disk, FILES.getParent());

    restart(checkpoint);
    user.write(open, 0, "woken");
    rollback.confirm();

    assertThat(read("grid")).isEqualTo("saved");
    assertThat(UnreachedRanks.areMarked(disk, FILES.getParent())).isFalse();
  }

  @Test
  void aFileThatAnUnreachedRankHadOpenKeepsItsOwner() throws IOException {
    Path grid = HOME.resolve("grid");
    user.append("grid", "given");
    disk.giveAway(grid);
    int owner = disk.status(grid).owner();
    rank(1).write("grid", OpenMode.UPDATE, 0, "later");
    UnreachedRanks.mark(disk, FILES.getParent());

    restart(START);

    assertThat(read("grid")).isEqualTo("given");
    assertThat(disk.status(grid).owner()).isEqualTo(owner);
  }

  /** Rank 1's write after the truncation lengthens the file, whichever clock is ahead. */
  @ParameterizedTest
  @ValueSource(longs = {-MINUTE, MINUTE})
  void aLateWriteThroughAnOpenFileIsOrderedAfterAnotherHostsTruncation(long skew)
      throws IOException {
    for (int rank = 0; rank < 2; rank++) {
      journals.set(
          rank,
          new FileJournal(
              SkewedHost.of(disk, rank * skew, true), new JobLocation(HOME, FILES), rank, 2, true));
    }
    FileProgram.Handle open = rank(1).open("grid", OpenMode.UPDATE);
    rank(1).write(open, 0, "a long first version");
    rank(0).resize("grid", 0);
    MemoryParts first = new MemoryParts();
    journals.get(0).cut(1, Map.of(), Set.of(), List.of(), first);
    rank(0).write("grid", OpenMode.UPDATE, 8, "early");
    rank(1).write(open, 0, "late");
    MemoryParts second = new MemoryParts();
    journals.get(1).cut(1, Map.of(), Set.of(), List.of(), second);
    for (FileJournal journal : journals) {
      journal.settle(1);
    }

    restart(List.of(first, second));

    assertThat(read("grid")).isEqualTo("late");
  }

  /** Rank 0 cuts and takes a turn. Rank 1 then takes a turn, and cuts. */
  private void assertTurnsDecline(boolean declines, RandomOperations.FileOperation turn)
      throws IOException {
    journals.get(0).cut(1, null, Set.of(), List.of(), new MemoryParts());
    turn.run(rank(0));
    turn.run(rank(1));
    journals.get(1).cut(1, null, Set.of(), List.of(), new MemoryParts());
    journals.get(0).claims().check(1);
    if (declines) {
      assertThatThrownBy(() -> journals.get(1).claims().check(1))
          .isInstanceOf(CheckpointDeclinedException.class)
          .hasMessageContaining("after rank 0, which had been saved already");
    } else {
      journals.get(1).claims().check(1);
    }
  }

  @Test
  void turnsUnderTheLockOfAnotherFileDecline() throws IOException {
    assertTurnsDecline(true, program -> program.countUnderLock("lock", "counter"));
  }

  @Test
  void turnsUnderALockThatIsAFilesExistenceDecline() throws IOException {
    assertTurnsDecline(
        true,
        program -> {
          program.write("lock", OpenMode.UPDATE, 0, "");
          program.write("counter", OpenMode.UPDATE, 0, "1");
          program.delete("lock");
        });
  }

  @Test
  void readingWhatASavedRankHasWrittenDeclines() throws IOException {
    assertTurnsDecline(
        true,
        program -> {
          program.read("counter");
          program.write("counter", OpenMode.REPLACE, 0, "1");
        });
  }

  @Test
  void appendingUnderALockDoesNotDecline() throws IOException {
    assertTurnsDecline(
        false,
        program -> {
          program.lock("lock");
          program.append("log", "row");
        });
  }
}
