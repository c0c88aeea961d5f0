package io.dogear.itests.files;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.recovery.check.Job;
import io.dogear.recovery.check.Result;
import io.dogear.recovery.check.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A project that is copied, moved, branched and shared ends with the files of an unbroken run. */
class ProjectTest {
  @TempDir static Path shared;
  private static Map<String, String> unbroken;
  private static Path crashed;

  @TempDir Path temp;

  @BeforeAll
  static void runUnbrokenAndCrash() throws IOException {
    Path home = Files.createDirectory(shared.resolve("unbroken"));
    run(home).expect(0);
    unbroken = Projects.files(home);
    crashed = Files.createDirectory(shared.resolve("a project"));
    Files.createFile(crashed.resolve("crash"));
    assertThat(run(crashed, "--max-restarts", "0").code()).isNotZero();
  }

  private static Result run(Path home, String... options) {
    try (Job job = new Job(home, 2, FrameWriterJob.class)) {
      return job.run(options);
    }
  }

  private static String printed(Path home) throws IOException {
    return Files.readString(home.resolve("output/rank-0.out"));
  }

  private static String lines(int from, int to) {
    return IntStream.range(from, to)
        .mapToObj(step -> "line " + step + "\n")
        .collect(Collectors.joining());
  }

  @Test
  void aCopyResumesOnItsOwnFilesAndNamesTheCommandsThatRunAgain() throws IOException {
    Map<String, String> original = Projects.files(crashed);
    Path copy = Projects.copy("-a", crashed, "copy");

    Result result = run(copy).expect(0);

    assertThat(Projects.files(copy)).isEqualTo(unbroken);
    assertThat(printed(copy)).isEqualTo(lines(0, 6));
    assertThat(result.err())
        .contains("will run a second time: echo 'child 3'")
        .doesNotContain("child 2");
    assertThat(Projects.files(crashed)).isEqualTo(original);
  }

  @Test
  @Tag("slow")
  void aCopyMadeOfHardLinksLeavesTheOriginalAlone() throws IOException {
    Path original = Projects.copy("-a", crashed, "linked to");
    Map<String, String> before = Projects.files(original);
    Path copy = Projects.copy("-al", original, "links");

    run(copy).expect(0);

    assertThat(Projects.files(copy)).isEqualTo(unbroken);
    assertThat(Projects.files(original)).isEqualTo(before);
    assertThat(original.resolve("job/status"))
        .hasSameBinaryContentAs(crashed.resolve("job/status"));
  }

  @Test
  void aChangedFileShowsInEveryReportAndItsRefusalChangesNothing() throws IOException {
    Path home = Files.move(Projects.copy("-a", crashed, "to be moved"), temp.resolve("moved"));
    Path frame = Files.writeString(home.resolve("frames/frame 0"), "x");
    Files.writeString(home.resolve("results"), "another job's row\n", StandardOpenOption.APPEND);
    Map<String, String> before = Projects.files(home);
    try (Job job = new Job(home, 2, FrameWriterJob.class)) {
      String reason = "the output " + frame + " has changed";
      assertThat(
              List.of(
                  job.command("status").out(),
                  job.command("list").out(),
                  job.command("verify").expect(1).out()))
          .allMatch(report -> report.contains("unrestorable: " + reason));
      assertThat(job.run().expect(1).err()).contains(reason);
      assertThat(Projects.files(home)).isEqualTo(before);
      assertThat(printed(home)).isEqualTo(lines(0, 5));

      Files.writeString(frame, "0");
      job.run().expect(0);
    }
    Map<String, String> expected = new TreeMap<>(unbroken);
    expected.put("results", unbroken.get("results").replace("row 3", "another job's row\nrow 3"));
    assertThat(Projects.files(home)).isEqualTo(expected);
  }

  @Test
  @Tag("slow")
  void aLogThatTheUserHasEmptiedAndListedGoesOnAtItsEnd() throws IOException {
    Path home = Projects.copy("-a", crashed, "emptied");
    Files.writeString(home.resolve("log1"), "");
    Files.writeString(home.resolve("job/files/ignore"), "log1\n");

    run(home).expect(0);

    assertThat(home.resolve("log1")).hasContent("step 3\nstep 4\nstep 5\n");
  }

  @Test
  void aBranchGetsItsOwnOutputsWhileItsSourceRunsOn() throws IOException {
    Path source = Files.createDirectory(temp.resolve("source"));
    Path branch = Files.createDirectory(temp.resolve("branch"));
    Files.createFile(source.resolve("hold"));
    try (Job job = new Job(source, 2, FrameWriterJob.class)) {
      Run running = job.start();
      running.awaitCall(0, "sleep");

      run(branch, "--from", "../source/job:1").expect(0);
      try (Job rival =
          new Job(Files.createDirectory(temp.resolve("rival")), 2, FrameWriterJob.class)
              .workingIn(source)) {
        assertThat(rival.run("--from", "job:1").expect(1).err())
            .contains("belongs to the job in " + job.directory() + ", which is running");
      }

      Files.delete(source.resolve("hold"));
      running.awaitExit().expect(0);
    }
    assertThat(Projects.files(branch)).isEqualTo(unbroken);
    assertThat(Projects.files(source)).isEqualTo(unbroken);
    assertThat(List.of(printed(branch), printed(source))).containsOnly(lines(0, 6));
  }
}
