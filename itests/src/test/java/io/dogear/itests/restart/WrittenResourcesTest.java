package io.dogear.itests.restart;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.recovery.check.Job;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WrittenResourcesTest {
  private static final String EXPECTED = "e0 l0 - g0\ne1 l0 - g0\ne2 l2 m2 -\ne3 l2 m2 -\n";

  @TempDir Path home;

  @ParameterizedTest
  @ValueSource(strings = {"classes", "."})
  void allRanksReadWhatTheJobHasWrittenAndARestartRollsItBack(String directory) throws IOException {
    Path root = home.resolve(directory);
    String main = ResourceWriter.class.getName();
    String classFile = main.replace('.', '/') + ".class";
    Files.createDirectories(root.resolve(classFile).getParent());
    Files.copy(Path.of(Job.classPathOf(ResourceWriter.class), classFile), root.resolve(classFile));
    Files.writeString(root.resolve("early.txt"), "e0");
    Files.writeString(root.resolve("late.txt"), "l0");
    Files.writeString(root.resolve("gone.txt"), "g0");
    try (Job job = new Job(home, 2, List.of("-cp", directory, main, directory))) {
      // In the first barrier of step 1, so each rank still has to read the resources as they were.
      job.run("--at", "0:4:stop").expect(75);

      Files.writeString(root.resolve("late.txt"), "rebuilt");
      assertThat(job.run().expect(1).err())
          .contains("late.txt has changed")
          .doesNotContain("early");
      Files.writeString(root.resolve("late.txt"), "l0");

      Files.createFile(home.resolve("fail"));
      assertThat(job.run().expect(1).err()).contains("resuming");
      assertThat(root.resolve("made.txt")).exists();
      Files.delete(home.resolve("fail"));

      job.run().expect(0);
      assertThat(job.outputs()).containsExactly(EXPECTED, EXPECTED);
      assertThat(job.directory().resolve("program-copies")).doesNotExist();
    }
  }
}
