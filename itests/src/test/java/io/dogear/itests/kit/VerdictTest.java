package io.dogear.itests.kit;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.examples.DeclaredHeat;
import io.dogear.recovery.check.Job;
import io.dogear.recovery.check.Verdict;
import io.dogear.testkit.JobTest;
import io.dogear.testkit.Jobs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;

/** Programs whose runs agree, or differ, for another reason than it seems. */
@Tag("slow")
class VerdictTest {
  @JobTest
  void aProgramThatGivesUpInBothRunsPassesOnlyIfThatIsExpected(Jobs jobs) {
    Job job = jobs.of(1, Flawed.class, "gives-up");

    assertFinds(job.check().run(), Verdict.Kind.FAILS_UNBROKEN, "usage: Flawed N", "is 2, not 0");
    assertThat(job.check().exitingWith(2).at("0:2", "0:99").verify().report())
        .contains("never came, or could not be saved: 0:99\n");
  }

  @JobTest
  void aResultFromAnEarlierRunDoesNotStandInForOneThatARestartLoses(Jobs jobs) throws IOException {
    Job job = jobs.of(1, Flawed.class, "writes-unless-restored");
    Path earlier = Files.writeString(job.home().resolve(Flawed.FILE), "42\n");

    Verdict verdict = job.check().at("0:2").comparing(Flawed.FILE).run();

    assertFinds(verdict, Verdict.Kind.BROKEN_BY_RESTART, "only one run wrote it");
    assertThat(earlier).hasContent("42\n");
  }

  @JobTest
  void aNamedFileMustBeWritten(Jobs jobs) throws IOException {
    Job job = jobs.of(1, Flawed.class);
    Files.writeString(job.home().resolve(Flawed.FILE), "42\n");

    assertFinds(
        job.check().comparing(Flawed.FILE).run(), Verdict.Kind.FAILS_UNBROKEN, "wrote no file");
  }

  @JobTest
  void aResultThatIsOnlyInAnUnnamedFileIsNotTakenForCompared(Jobs jobs) {
    assertFinds(
        jobs.of(1, Flawed.class, "writes").check().at("0:2").run(),
        Verdict.Kind.UNTESTED,
        "not named and so not compared: ",
        Flawed.FILE,
        "None of its results was compared");
  }

  @JobTest
  void aFileThatOneRunLeavesInTheWayOfTheNextIsPointedOut(Jobs jobs) {
    assertFinds(
        jobs.of(1, Flawed.class, "creates").check().at("0:99").run(),
        Verdict.Kind.VARIES,
        "unless --file names it: ");
  }

  @JobTest
  void ignoringEveryLineComparesNothing(Jobs jobs) {
    assertFinds(
        jobs.of(1, Flawed.class).check().at("0:2").ignoring("\\d").run(),
        Verdict.Kind.UNTESTED,
        "Compared: 0 lines");
  }

  @JobTest
  void aRestoreInInitDoesNotMakeUpForWorkThatCannotBeSaved(Jobs jobs) {
    Job job = jobs.of(1, Flawed.class, "unsavable");

    assertFinds(
        job.check().everyCall().run(),
        Verdict.Kind.UNPROTECTED,
        "rank 0, from barrier at ",
        "can't save a socket");
    assertFinds(
        job.check().at("0:1", "0:2").run(),
        Verdict.Kind.UNTESTED,
        "can't save a socket",
        "could not be saved: 0:2\n",
        "Only Init or Finalize could be saved");
  }

  @JobTest
  void harmFromADeclinedCheckpointIsNotPutDownToChance(Jobs jobs) {
    Verdict verdict = jobs.of(1, Flawed.class, "spoilt-by-saving").check().at("0:2").run();

    assertFinds(verdict, Verdict.Kind.BROKEN_BY_RESTART, "half closed", "-42\n+-1");
    assertThat(verdict.replay()).containsExactly("0:2:kill=0");
  }

  @JobTest
  void everyRunGetsTheInput(Jobs jobs) throws IOException {
    Job job = jobs.of(1, Flawed.class, "echoes");
    Files.writeString(job.home().resolve("in"), "a\nb\nc\n");

    assertThat(job.reading(Path.of("in")).check().at("0:2").verify().report())
        .contains("Compared: 3 lines");
  }

  @JobTest
  void aDeclaredProgramIsKilledAtEachOfItsPoints(Jobs jobs) {
    assertThat(jobs.of(1, DeclaredHeat.class, "8", "4").check().everyCall().verify().report())
        .contains("4 restores", "at 1 of 1 call site:")
        .doesNotContain("never came");
  }

  private static void assertFinds(Verdict verdict, Verdict.Kind kind, String... words) {
    assertThat(verdict.report()).contains(words);
    assertThat(verdict.kind()).isEqualTo(kind);
  }
}
