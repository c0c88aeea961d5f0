package io.dogear.itests.files;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.itests.SmallDisk;
import io.dogear.recovery.check.Job;
import io.dogear.recovery.check.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class ScratchTest {
  @TempDir Path temp;

  @Test
  void aFileDeletedOnExitComesBackAndAStaleAbsolutePathNeverReachesTheOriginal()
      throws IOException {
    Path home = Files.createDirectory(temp.resolve("original"));
    Files.createFile(home.resolve("fail"));
    try (Job job = new Job(home, 1, ScratchUser.class)) {
      job.run().expect(1);
      assertThat(home.resolve("scratch")).doesNotExist();
      Files.delete(home.resolve("fail"));

      try (Job copy = new Job(Projects.copy("-a", home, "copy"), 1, ScratchUser.class)) {
        assertThat(copy.run().expect(1).err())
            .contains("uses " + home.resolve("result") + " by its absolute path");
      }
      assertThat(Projects.files(home)).isEmpty();

      job.run().expect(0);
    }
    assertThat(Projects.files(home)).isEqualTo(Map.of("result", "41"));
  }

  @Test
  void aProgramWithTwoWorkingDirectoriesIsRefusedBeforeItWrites() throws IOException {
    Path home = Files.createDirectory(temp.resolve("home"));
    Path other = Files.createDirectory(temp.resolve("other"));
    try (Job job = new Job(home, 1, ScratchUser.class)) {
      assertThat(job.run("-J-Duser.dir=" + other).expect(1).err())
          .contains("the property user.dir is " + other.toRealPath());
      assertThat(other).isEmptyDirectory();
      assertThat(Projects.files(home)).isEmpty();

      job.run("-J-Duser.dir=" + home).expect(0);
    }
    assertThat(Projects.files(home)).isEqualTo(Map.of("result", "41"));
  }

  @Test
  void streamsThatWereMovedAndPathsThatLeadElsewhereByNowAreRolledBack() throws IOException {
    Path home = Files.createDirectory(temp.resolve("home"));
    Files.createFile(home.resolve("fail"));
    try (Job job = new Job(home, 1, PathChanger.class)) {
      assertThat(job.run().expect(1).err()).contains("asked to fail");
      assertThat(job.run().expect(1).err()).contains("resuming from checkpoint 1", "asked to fail");
      Files.delete(home.resolve("fail"));
      job.run().expect(0);
    }
    String rewritten = "new;" + PathChanger.OLD.substring(4) + "end;";
    assertThat(Projects.files(home))
        .isEqualTo(
            Map.of(
                "plain",
                PathChanger.OLD + "end;",
                "moved",
                rewritten,
                "shared",
                rewritten,
                "early",
                rewritten,
                "late",
                PathChanger.OLD.substring(4) + "new;",
                "stream-log",
                "d;e;f;",
                "elsewhere",
                "other;d;",
                "new/below/first",
                "1",
                "new/below/second",
                "2"));
  }

  @Test
  void aChangeTooLargeToJournalIsAnnouncedAndGetsANewCheckpointAtOnce() throws IOException {
    Path home = Files.createDirectory(temp.resolve("home"));
    Files.write(home.resolve("large"), new byte[12 << 20]);
    Files.createFile(home.resolve("hold"));
    try (SmallDisk disk = new SmallDisk(temp.resolve("disk"));
        Job job = new Job(home, 1, ScratchUser.class).in(disk.root().resolve("job"))) {
      Run run = job.start();
      run.until("a second checkpoint", () -> job.events("committed").size() == 2);

      assertThat(job.command("verify").expect(1).out())
          .containsPattern("1 +- +unrestorable: .*/large: there was no room.*\n2 +- +ok");
      run.killRank(0);
      run.await("resuming");
      Files.delete(home.resolve("hold"));
      assertThat(run.awaitExit().expect(0).err())
          .contains(
              "could not journal its change to " + home.resolve("large"),
              "resuming from checkpoint 2");
    }
    assertThat(Projects.files(home)).isEqualTo(Map.of("result", "41", "large", "short"));
  }
}
