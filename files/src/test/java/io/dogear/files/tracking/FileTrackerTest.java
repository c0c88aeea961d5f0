package io.dogear.files.tracking;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.base.failure.RestartRefusedException;
import io.dogear.base.file.WriteFence;
import io.dogear.files.format.JobLocation;
import io.dogear.files.format.RestartNotes;
import io.dogear.files.jdk.IoObserver.CallResult;
import io.dogear.files.journal.FileJournal;
import io.dogear.files.journal.OpenMode;
import io.dogear.files.rollback.FileRollback;
import io.dogear.store.disk.LocalFiles;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FileTrackerTest {
  @TempDir Path temp;
  private final UnsavableResources unsavable = new UnsavableResources();

  private JobLocation location() throws IOException {
    return new JobLocation(temp.toRealPath(), temp.toRealPath().resolve("files"));
  }

  private FileRollback rollback() throws IOException {
    return new FileRollback(LocalFiles.INSTANCE, location(), _ -> false, () -> {});
  }

  private FileTracker start(boolean remote) throws IOException {
    rollback().startAfresh();
    FileJournal journal = new FileJournal(LocalFiles.INSTANCE, location(), 0, 1);
    Consumer<RestartRefusedException> refuse =
        refusal -> {
          throw refusal;
        };
    Path home = location().workingDirectory();
    return new FileTracker(
        new TrackingContext(
            journal,
            new HostLocalFiles(remote),
            unsavable,
            new FileNames(home),
            new FileGuards(home, RestartNotes.NONE, List.of(), journal, refuse),
            new SetUpOutputs(journal, RestartNotes.NONE, temp.resolve("aside"), refuse),
            _ -> {},
            WriteFence.NONE));
  }

  @Test
  void aTruncationThroughALinkIsUndoneInTheFileBehindIt() throws IOException {
    Path file = Files.writeString(temp.resolve("file"), "old");
    Path link = Files.createSymbolicLink(temp.resolve("link"), Path.of("file"));
    start(false).opens().opening(link, OpenMode.REPLACE);
    Files.writeString(link, "");

    rollback().toStart();

    assertThat(file).hasContent("old");
    assertThat(link).isSymbolicLink();
  }

  @Test
  void aDirectoryThatAnotherRankHasJustReplacedByALinkIsNotTakenForPlain() throws IOException {
    FileTracker otherRank = start(false);
    Path home = location().workingDirectory();
    FileNames names = new FileNames(home);
    for (int i = 0; i < 50; i++) {
      Path old = Files.createDirectory(home.resolve("old" + i));
      Path moved = home.resolve("moved" + i);
      CallResult rename = otherRank.names().renaming(old, moved);
      assertThat(names.plainEntry(old.resolve("file"))).isNotNull();
      Files.move(old, moved);
      rename.accept(0);
      Files.createSymbolicLink(old, moved);

      assertThat(names.entry(old.resolve("file")).real()).isEqualTo(moved.resolve("file"));
    }
  }

  @Test
  void aChangeInTheJobDirectoryIsNeverTakenForTheProgramsWithoutALookAtTheStack()
      throws IOException {
    FileTracker tracker = start(false);
    for (int i = 0; i < 50; i++) {
      tracker.opens().opening(location().jobDirectory().resolve("own" + i), OpenMode.REPLACE);

      assertThat(
              tracker
                  .opens()
                  .isProgramsCall(location().jobDirectory().resolve("report"), OpenMode.REPLACE))
          .isFalse();
    }
  }

  @Test
  void devicesAndCallsThatMustFailLeaveNoJournal() throws IOException {
    FileTracker tracker = start(false);
    tracker.opens().opening(Path.of("/dev/null"), OpenMode.APPEND);
    tracker.opens().opening(Path.of("/dev/stdout"), OpenMode.APPEND);
    tracker.opens().opening(temp.resolve("no/such/directory"), OpenMode.REPLACE);
    tracker.opens().opening(temp.resolve("n".repeat(300)), OpenMode.REPLACE);
    tracker.names().removing(temp.resolve("absent"));
    tracker.names().makingDirectory(temp);

    assertThat(temp.resolve("files/journal").toFile().list()).containsExactly("present");
    assertThat(rollback().queries().gaps()).isEmpty();
  }

  @Test
  void anOutputThatTheSupervisorCannotSeeDeclinesWhileItExistsAndBarsARollback()
      throws IOException {
    Path file = Files.createTempFile(Path.of("/dev/shm"), "tracker", null);
    try {
      start(true).opens().opening(file, OpenMode.APPEND);

      assertThatThrownBy(unsavable::check)
          .isInstanceOf(CheckpointDeclinedException.class)
          .hasMessageContaining(file.toString());
      assertThatThrownBy(rollback()::toStart)
          .isInstanceOf(RestartRefusedException.class)
          .hasMessageContaining(file.toString());
    } finally {
      Files.delete(file);
    }
    unsavable.check();
  }

  @Test
  void onlyLiteralTargetsOfAShellsRedirectionsAreTakenForOutputs() {
    String script = "echo 'a > b' >> log; tool 2>&1 >\"out put\" 2>err; x > $HOME/f; y >g*";

    assertThat(
            ChildCommand.redirections(
                new ProcessBuilder("/bin/sh", "-c", script).directory(new File("in"))))
        .isEqualTo(
            Map.of(
                Path.of("in/log"),
                OpenMode.APPEND,
                Path.of("in/out put"),
                OpenMode.REPLACE,
                Path.of("in/err"),
                OpenMode.REPLACE));
    assertThat(
            ChildCommand.redirections(
                new ProcessBuilder("sh", "-c", "cd sub; x > here; y > /there")))
        .containsOnlyKeys(Path.of("/there"));
    assertThat(ChildCommand.redirections(new ProcessBuilder("grep", "-c", "a > b"))).isEmpty();
  }
}
