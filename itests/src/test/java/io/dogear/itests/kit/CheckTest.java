package io.dogear.itests.kit;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.itests.Leftovers;
import io.dogear.recovery.check.Harness;
import io.dogear.recovery.check.Job;
import io.dogear.recovery.check.Result;
import io.dogear.recovery.check.Run;
import io.dogear.recovery.check.Verdict;
import io.dogear.store.disk.PrivateFiles;
import io.dogear.testkit.JobTest;
import io.dogear.testkit.Jobs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class CheckTest {
  @TempDir Path home;

  @Test
  void aSoundProgramPassesAndItsFileIsLeftAsItWas() throws IOException {
    Path log = Files.writeString(home.resolve("log.txt"), "earlier\n");

    Result result = check("--kills 1 --seed 1 --file log.txt --ignore ^took", "timed", "writes");

    assertThat(result.expect(0).out())
        .containsPattern("restores?, \\d with messages in flight. .* at \\d of 6 call sites")
        .contains("Protected: ")
        .containsPattern("\\d  recv at io.dogear.itests.kit.Question.main\\(Question.java:\\d+\\)");
    assertThat(log).hasContent("earlier\n");
    assertThat(home.resolve("tmp")).isEmptyDirectory();
  }

  @Test
  void aRestartThatChangesTheResultIsTracedToItsCall() {
    Result result = check("--at 0:3 --at 0:4 --timeout 1M", "remembers-pid", "two words");

    assertThat(result.expect(1).out())
        .containsPattern(
            "saved in\n  rank 0, call 3: recv at .*\\(Question.java:\\d+\\)\nThe output")
        .contains("The output of rank 0 differs:\n@@ line 1 @@\n-answer 42\n+answer -1\n")
        .contains("dogear check -n 2 --at 0:3:kill=0 --timeout=1M -cp ")
        .endsWith("Question remembers-pid 'two words'\n");
  }

  @JobTest
  void aProgramThatVariesAnywayIsNotBlamedOnTheRestart(Jobs jobs) {
    Verdict verdict = jobs.of(2, Question.class, "timed").check().at("0:99").run();

    assertThat(verdict.kind()).isEqualTo(Verdict.Kind.VARIES);
    assertThat(verdict.report()).contains(" answer 42\n-took ");
  }

  @JobTest
  void aCheckWithNoRestoreDoesNotPass(Jobs jobs) {
    assertThat(jobs.of(1, Silent.class).check().run().kind()).isEqualTo(Verdict.Kind.UNTESTED);
  }

  @Test
  void aWrongTypeIsReportedEvenIfTheProgramSwallowsTheError() {
    assertThat(check("--kills 1", "wrong-type").expect(1).out())
        .contains("fails even unbroken", "rank 1, at io.dogear.itests.kit.Question.")
        .contains("from rank 0 with tag 7", "type signature");
  }

  @JobTest
  @Tag("full")
  void everyCallCoversEverySite(Jobs jobs) {
    assertThat(jobs.of(2, Question.class).check().everyCall().verify().report())
        .contains("at 6 of 6 call sites");
  }

  @Test
  void ctrlCLeavesNoProcessAndNoFile() {
    try (Job job = new Job(home, 2, List.of())) {
      Run run = Harness.launch(job, words("--file log.txt", "deadlock"));
      List<ProcessHandle> family = awaitRanks(run);

      // A terminal sends it to every process.
      family.forEach(process -> Run.signal("INT", process));
      run.signal("INT");

      assertThat(run.awaitExit().expect(130).out()).isEmpty();
      assertThat(family).noneMatch(Leftovers::runs);
      assertThat(Harness.scratch(job)).isEmptyDirectory();
    }
  }

  @Test
  void aCheckThatIsKilledTakesItsJobWithIt() {
    try (Job job = new Job(home, 2, List.of())) {
      Run run = Harness.launch(job, words("--kills 1", "deadlock"));
      List<ProcessHandle> family = awaitRanks(run);

      run.process().destroyForcibly();

      assertThat(Leftovers.outlasting(family)).isEmpty();
    }
  }

  /** A supervisor and its two ranks, once these are under way. */
  private List<ProcessHandle> awaitRanks(Run check) {
    Path scratch = home.resolve("tmp");
    check.until(
        "both ranks",
        () ->
            PrivateFiles.list(scratch).stream()
                .flatMap(each -> PrivateFiles.list(each).stream())
                .anyMatch(each -> Files.exists(each.resolve("trial-1/traces/rank-1"))));
    List<ProcessHandle> family = check.process().descendants().toList();
    assertThat(family).hasSize(3);
    return family;
  }

  private Result check(String options, String... arguments) {
    try (Job job = new Job(home, 2, List.of())) {
      return Harness.launch(job, words(options, arguments)).awaitExit();
    }
  }

  private static List<String> words(String options, String... arguments) {
    List<String> words = new ArrayList<>(List.of("check", "-n", "2"));
    words.addAll(List.of(options.split(" ", -1)));
    words.addAll(List.of("-cp", Job.classPathOf(Question.class), Question.class.getName()));
    words.addAll(List.of(arguments));
    return words;
  }

  static final class Silent {
    private Silent() {}

    public static void main(String[] args) {}
  }
}
