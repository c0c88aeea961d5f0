package io.dogear.itests.state;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.recovery.check.Harness;
import io.dogear.recovery.check.Job;
import io.dogear.recovery.check.Result;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FilesTest {
  private static final String INPUT =
      IntStream.range(0, 4000).mapToObj(i -> "line " + i + "\n").collect(Collectors.joining());

  @TempDir Path temp;

  @Test
  void filesEndAsInAnUnbrokenRunWhereverTheJobRestartsFrom() throws Exception {
    Stage unbroken = stage("unbroken");
    try (Job job = unbroken.job(2, FileUser.class)) {
      job.run().expect(0);
    }
    Stage broken = stage("broken");
    try (Job job = broken.job(2, FileUser.class, "with checkpoints")) {
      broken.crashIn(1, 6);
      Result fromZero = job.run("--max-restarts", "1");
      assertThat(fromZero.err()).contains("cut-off");
      assertThat(job.events("declined")).isEmpty();
      assertThat(job.events("restarting")).hasSize(2);
      fromZero.expect(0);
      assertThat(broken.files()).isEqualTo(unbroken.files());
    }

    Stage older = stage("older");
    Path input = older.home.resolve("input");
    try (Job job = older.job(2, FileUser.class, "with checkpoints")) {
      older.crashIn(7);
      assertThat(job.run("--max-restarts", "0").code()).isNotZero();
      Files.writeString(input, INPUT.replace("line 3999", "line 4000"));
      Result refused = job.run();
      assertThat(refused.code()).isNotZero();
      assertThat(refused.err()).contains("the input " + input + " has changed");

      Files.writeString(input, INPUT);
      Result elsewhere = Harness.through(job, List.of("env", "--chdir=" + temp)).run();
      assertThat(elsewhere.code()).isNotZero();
      assertThat(elsewhere.err()).contains("but " + input + " is: start the job in its own");

      Harness.through(job, List.of()).run("--from", "1").expect(0);
      assertThat(older.files()).isEqualTo(unbroken.files());
    }
  }

  private Stage stage(String name) throws Exception {
    Stage stage = new Stage(temp, name);
    Files.writeString(stage.home.resolve("input"), INPUT);
    Files.write(stage.home.resolve("grid"), new byte[16]);
    Files.writeString(stage.home.resolve("shared.log"), "from an earlier job\n");
    return stage;
  }
}
