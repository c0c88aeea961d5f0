package io.dogear.itests.files;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.recovery.check.Job;
import io.dogear.recovery.check.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DeclaredLogTest {
  @TempDir Path home;

  private Result run(String variable, String heading) {
    try (Job job = new Job(home, 1, DeclaredLog.class, variable, heading)) {
      return job.run("--max-restarts", "0");
    }
  }

  @Test
  void setUpLosesNoLineOfTheLogAndARanksRefusalIsTakenBack() throws IOException {
    Files.createFile(home.resolve("crash"));
    assertThat(run("step", "flushed").code()).isNotZero();
    Map<String, String> crashed = Projects.files(home);
    assertThat(crashed.get("log")).endsWith("step 4\n");

    assertThat(run("renamed", "flushed").expect(1).err())
        .contains("holds [step]", "again as they were");
    assertThat(Projects.files(home)).isEqualTo(crashed);
    assertThat(run("step", "buffered").expect(1).err())
        .contains("heading of " + home.resolve("log"));
    assertThat(Projects.files(home)).isEqualTo(crashed);

    run("step", "flushed").expect(0);
    assertThat(home.resolve("log"))
        .hasContent("heading\nstep 0\nstep 1\nstep 2\nstep 3\nstep 4\nstep 5\n");
  }

  @ParameterizedTest
  @Tag("slow")
  @CsvSource({
    "lazy, about to empty",
    "overwriting, about to overwrite",
    "compressed, not plain text",
    "blanking, set-up is about to overwrite"
  })
  void aStreamThatCannotGoOnIsRefusedAndItsFileIsUnharmed(String opening, String words)
      throws IOException {
    try (Job job = new Job(home, 1, DeclaredStreams.class, opening)) {
      job.run().expect(0);
      byte[] finished = Files.readAllBytes(home.resolve("out/deep/log"));

      assertThat(job.run("--from", "third").expect(1).err()).contains(words, "out/deep/log");
      assertThat(home.resolve("out/deep/log")).hasBinaryContent(finished);
    }
  }

  @Test
  @Tag("slow")
  void aLogThatAChildOfSetUpEmptiesIsNamed() {
    try (Job job = new Job(home, 1, DeclaredStreams.class, "shell")) {
      job.run().expect(0);
      assertThat(job.run("--from", "third").expect(1).err())
          .contains("a child process of set-up", "out/deep/log");
    }
  }

  @Test
  @Tag("slow")
  void aLogComesBackWithItsDirectoriesAfterSetUpHasMovedThemAway() {
    try (Job job = new Job(home, 1, DeclaredStreams.class, "cleaning")) {
      job.run().expect(0);
      job.run("--from", "third").expect(0);
    }
    assertThat(home.resolve("out/deep/log")).hasContent("012345");
  }
}
