package io.dogear.itests.kit;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.examples.DeclaredHeat;
import io.dogear.messaging.call.CurrentRank;
import io.dogear.recovery.check.Job;
import io.dogear.recovery.check.Verdict;
import io.dogear.testkit.JobTest;
import io.dogear.testkit.Jobs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import mpi.MPI;
import org.junit.jupiter.api.Tag;

/** What checks and scripts say of programs that compute between calls, or can't always be saved. */
@Tag("slow")
class ProtectionCheckTest {
  private static final String NO_SOCKET = "-1";

  @JobTest
  void aFaultThatShowsOnlyBetweenCallsIsFoundAndCanBeReplayed(Jobs jobs) {
    Job job = jobs.of(1, Listener.class, "20", "100", NO_SOCKET, NO_SOCKET, "remembers-pid");

    Verdict verdict = job.check().at("0:1+300ms").run();

    assertThat(verdict.report())
        .containsPattern("rank 0, after call 1: computing at .*Listener.java:\\d+");
    assertThat(verdict.kind()).isEqualTo(Verdict.Kind.BROKEN_BY_RESTART);
    assertThat(verdict.replay()).containsExactly("0:1+300ms:kill=0");
  }

  @JobTest
  void aBriefSocketPassesAndTheProgramIsKilledAsItComputes(Jobs jobs) {
    Job job = jobs.of(1, Listener.class, "20", "100", "17", "18");

    assertThat(job.check().kills(1).seed(1).verify().report())
        .containsPattern("between their calls:\n +\\d  computing at .*Listener.java:\\d+");
  }

  @JobTest
  void aSocketThatOneRankHoldsAsItComputesFailsThoughEveryCallCanBeSaved(Jobs jobs) {
    Verdict verdict = jobs.of(2, Listener.class, "20", "100", "2", "18").check().run();

    assertThat(verdict.report())
        .containsPattern("Protected: [1-6]?\\d% of the run")
        .containsPattern("rank 1, from computing at .*Listener.java:\\d+")
        .contains("can't save a socket");
    assertThat(verdict.kind()).isEqualTo(Verdict.Kind.UNPROTECTED);
  }

  @JobTest
  void aDeclaredJobWithOnePointIsRestoredThereThoughItsRanksArriveApart(Jobs jobs) {
    assertThat(jobs.of(2, DeclaredHeat.class, "8", "1").check().verify().report())
        .contains("1 restore,", "    2  checkpoint point at ");
  }

  @JobTest
  void aScriptedStopThatMovesToALaterCallSaysWhy(Jobs jobs) {
    Job job = jobs.of(1, Flawed.class, "calls-in-initialiser");

    assertThat(job.run("--at", "0:2:stop").expect(75).err())
        .contains(
            "rank 0 could not be saved at call 2 (--at), only later: ", "is being initialised");
  }

  @JobTest
  void aScriptedStopThatTheEndOvertakesGivesTheObstacle(Jobs jobs) {
    Job job = jobs.of(2, Flawed.class, "calls-in-initialiser", "ends-in-initialiser");

    assertThat(job.run("--at", "1:2:stop").expect(0).err())
        .contains("did not stop at call 2 of rank 1", "is being initialised")
        .doesNotContain("finishing");
  }

  @JobTest
  void theRunWithKillsTakesShortcutsAndStillCutsInExactlyItsCall(Jobs jobs) {
    Job job = jobs.of(1, SelfSender.class);

    assertThat(job.check().exitingWith(0).at("0:101").verify().report())
        .containsPattern("1  recv at ")
        .doesNotContain("never came");
    assertThat(job.home().resolve(SelfSender.FILE)).hasContent("true");
  }

  /** Writes down whether its first messages took the shortcut. The last run's file stays. */
  static final class SelfSender {
    static final String FILE = "shortcut.txt";

    private SelfSender() {}

    public static void main(String[] args) throws IOException {
      MPI.Init(args);
      int[] value = {0};
      for (int round = 0; round < 100; round++) {
        MPI.COMM_WORLD.send(value, 1, MPI.INT, 0, 0);
        MPI.COMM_WORLD.recv(value, 1, MPI.INT, 0, 0);
        if (round == 40) {
          boolean taken = CurrentRank.current().engine().shortcut().bytes() > 0;
          Files.writeString(Path.of(FILE), Boolean.toString(taken));
        }
      }
      MPI.Finalize();
    }
  }

  @JobTest
  void theWarningsOfEachNewJvmAreNotCompared(Jobs jobs) {
    Job job =
        jobs.of(1, Flawed.class).with("-J--add-modules=jdk.incubator.vector", "-J-Xverify:none");

    assertThat(job.check().at("0:2").verify().report()).contains("Compared: 1 line of output");
  }
}
