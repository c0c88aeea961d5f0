package io.dogear.itests.restart;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.recovery.check.Job;
import io.dogear.recovery.check.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RebuildTest {
  private static final String VERSION_1 = "4 4 1\n";

  @TempDir Path home;

  @Test
  void aChangeThatTheJobWouldMeetIsRefusedAndAnyOtherIsNot() throws IOException {
    SumsProject project = new SumsProject(home);
    project.build(1, 1, 1, 1);
    try (Job job = project.job("classes:.")) {
      job.run("--at", "0:3:stop").expect(75);

      project.build(1, 2, 2, 2);
      assertThat(job.run().expect(1).err())
          .contains("weight.txt has changed", "Late.class has changed", "--fresh")
          .doesNotContain("Bystander", "resuming");

      Path classes = project.build(1, 1, 1, 2);
      Files.writeString(classes.resolve("notes.txt"), "unrelated");
      Files.copy(classes.resolve("Late.class"), classes.resolve("Added.class"));
      job.run().expect(0);
      assertThat(job.events("resuming")).hasSize(1);
      assertThat(job.output(0)).isEqualTo(VERSION_1);
      assertThat(job.directory().resolve("program-copies")).doesNotExist();
    }
  }

  @Test
  void aJarThatIsOverwrittenReachesNeitherTheJobNorItsRestarts() throws IOException {
    SumsProject project = new SumsProject(home);
    project.build(1, 1, 1, 1);
    project.pack();
    Files.createFile(home.resolve("hold"));
    try (Job job = project.job("sums.jar")) {
      Run run = job.start();
      run.await("running");
      job.checkpoint();
      project.build(2, 2, 2, 2);
      project.pack();
      assertThat(run.killRank(0)).isTrue();
      run.await("resuming");
      Files.delete(home.resolve("hold"));

      run.awaitExit().expect(0);
      assertThat(job.output(0)).isEqualTo(VERSION_1);
    }
  }

  @Tag("slow")
  @Test
  void theRefusalOfANewBuildGivesTheClassPathOfTheOldOne() throws IOException {
    SumsProject project = new SumsProject(home);
    project.build(1, 1, 1, 1);
    Files.createFile(home.resolve("hold"));
    String refusal;
    try (Job job = project.job("classes")) {
      Run run = job.start();
      run.await("running");
      project.build(2, 2, 2, 2);
      job.command("checkpoint", "--stop").expect(0);
      run.awaitExit().expect(75);
      refusal = job.run().expect(1).err();
    }
    Files.delete(home.resolve("hold"));
    Matcher wayOut = Pattern.compile("Sums has changed.* -cp '(.*)' Sums").matcher(refusal);
    assertThat(wayOut.find()).as(refusal).isTrue();

    try (Job job = project.job(wayOut.group(1))) {
      // The same command must work twice, although each run replaces the copy before its own.
      job.run("--at", "0:1-:stop").expect(75);
      job.run().expect(0);
      assertThat(job.events("resuming")).hasSize(2);
      assertThat(job.output(0)).isEqualTo(VERSION_1);
    }
  }
}
