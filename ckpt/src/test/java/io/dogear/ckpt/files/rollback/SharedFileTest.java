package io.dogear.ckpt.files.rollback;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dogear.ckpt.Refused;
import io.dogear.ckpt.files.disk.LocalFiles;
import io.dogear.ckpt.files.format.FileName;
import io.dogear.ckpt.files.format.JobLocation;
import io.dogear.ckpt.files.journal.FileWrite;
import io.dogear.ckpt.files.journal.Journal;
import io.dogear.ckpt.files.journal.OpenMode;
import io.dogear.ckpt.files.journal.ProgramOutput;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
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

  @BeforeEach
  void appendARowBeforeAnotherJobs() throws IOException {
    Path home = temp.toRealPath();
    JobLocation location = new JobLocation(home, home.resolve("job/files"));
    rollback = new FileRollback(LocalFiles.INSTANCE, location, _ -> false);
    rollback.startAfresh();
    results = Files.writeString(home.resolve("results"), "heading\n");
    Journal journal = new Journal(LocalFiles.INSTANCE, location, 0, 1);
    ProgramOutput output = journal.opening(FileName.fixed(results), OpenMode.APPEND);
    FileWrite write =
        journal.writing(
            output, () -> Files.size(results), 4, new ByteBuffer[] {UTF_8.encode("own\n")});
    Files.writeString(results, "own\n", StandardOpenOption.APPEND);
    write.complete(4);
    Files.writeString(results, "0\n", StandardOpenOption.APPEND);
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
    } catch (Refused e) {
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
