package io.dogear.itests.files;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.recovery.check.Job;
import io.dogear.recovery.check.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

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
        .contains("first line of " + home.resolve("log"));
    assertThat(Projects.files(home)).isEqualTo(crashed);

    run("step", "flushed").expect(0);
    assertThat(home.resolve("log"))
        .hasContent("heading\nstep 0\nstep 1\nstep 2\nstep 3\nstep 4\nstep 5\n");
  }
}
