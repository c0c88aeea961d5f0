package io.dogear.files.rollback;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dogear.base.failure.RestartRefusedException;
import io.dogear.files.format.FileName;
import io.dogear.files.format.JobLocation;
import io.dogear.files.journal.FileJournal;
import io.dogear.files.journal.FileWrite;
import io.dogear.files.journal.OpenMode;
import io.dogear.files.journal.ProgramOutput;
import io.dogear.store.disk.LocalFiles;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Rollbacks of a real file that other processes append to. */
class SharedFileTest {
  @TempDir Path temp;
  private Path results;
  private FileRollback rollback;

  private FileJournal journal(String job) throws IOException {
    Path home = temp.toRealPath();
    JobLocation location = new JobLocation(home, home.resolve(job).resolve("files"));
    rollback = new FileRollback(LocalFiles.INSTANCE, location, _ -> false, () -> {});
    rollback.startAfresh();
    return new FileJournal(LocalFiles.INSTANCE, location, 0, 1);
  }

  private void append(FileJournal journal, String row) throws IOException {
    ProgramOutput output = journal.contents().opening(FileName.fixed(results), OpenMode.APPEND);
    FileWrite write =
        journal
            .contents()
            .writing(
                output,
                () -> Files.size(results),
                row.length(),
                new ByteBuffer[] {UTF_8.encode(row)});
    Files.writeString(results, row, StandardOpenOption.APPEND);
    write.complete(row.length());
  }

  @BeforeEach
  void appendARowBeforeAnotherJobs() throws IOException {
    results = Files.writeString(temp.toRealPath().resolve("results"), "heading\n");
    append(journal("job"), "own\n");
    Files.writeString(results, "0\n", StandardOpenOption.APPEND);
  }

  @Test
  void jobsThatRollOneFileBackAtOnceEachTakeOutTheirOwnRows() throws Exception {
    List<FileJournal> journals = new ArrayList<>();
    List<Callable<List<String>>> rollbacks = new ArrayList<>();
    for (int job = 0; job < 4; job++) {
      journals.add(journal("job" + job));
      rollbacks.add(rollback::toStart);
    }
    for (int row = 0; row < 40; row++) {
      append(journals.get(row % 4), "row " + row + "\n");
    }

    try (ExecutorService supervisors = Executors.newFixedThreadPool(4)) {
      for (Future<List<String>> lines : supervisors.invokeAll(rollbacks)) {
        assertThat(lines.get()).anyMatch(line -> line.startsWith("rolled back"));
      }
    }

    assertThat(results).hasContent("heading\nown\n0\n");
  }

  @Test
  void aFileIsFoundBehindALinkThatTheUserHasLeftInItsPlace() throws IOException {
    Path moved = Files.move(results, temp.resolve("on another disk"));
    Files.createSymbolicLink(results, moved);

    rollback.toStart();

    assertThat(moved).hasContent("heading\n0\n");
  }

  /** The kernel makes an open wait 45 s for a lease that is not given up. */
  @Test
  @Timeout(40)
  void noRowIsLostOfAProcessThatAppendsAllTheWhile() throws Exception {
    String script =
        "i=1; echo; while [ ! -e stop ]; do echo $i >> results; i=$((i + 1)); done; echo $i";
    Process other = new ProcessBuilder("sh", "-c", script).directory(temp.toFile()).start();
    try {
      other.inputReader(UTF_8).readLine();
      while (!rolledBack()) {
        assertThat(results).content().contains("own\n");
      }
    } finally {
      Files.createFile(temp.resolve("stop"));
    }
    int rows = Integer.parseInt(other.inputReader(UTF_8).readLine());

    assertThat(Files.readAllLines(results))
        .isEqualTo(
            Stream.concat(
                    Stream.of("heading"), IntStream.range(0, rows).mapToObj(Integer::toString))
                .toList());
  }

  /** The other process may be caught twice with the file open. */
  private boolean rolledBack() {
    try {
      rollback.toStart();
      return true;
    } catch (RestartRefusedException e) {
      assertThat(e).hasMessageContaining("open for writing");
      return false;
    }
  }

  @Test
  void aProcessThatKeepsTheFileOpenIsNamedAndWaitedFor() throws Exception {
    Process holder =
        new ProcessBuilder("cat")
            .redirectOutput(ProcessBuilder.Redirect.appendTo(results.toFile()))
            .start();
    try {
      assertThatThrownBy(rollback::toStart)
          .hasMessageContainingAll("process " + holder.pid(), results.toString(), "again when");
    } finally {
      holder.destroyForcibly().waitFor();
    }

    rollback.toStart();

    assertThat(results).hasContent("heading\n0\n");
  }
}
