package io.dogear.itests.kit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.dogear.itests.Leftovers;
import io.dogear.recovery.check.Hang;
import io.dogear.recovery.check.InFlightMessage;
import io.dogear.recovery.check.Job;
import io.dogear.recovery.check.Run;
import io.dogear.testkit.JobTest;
import io.dogear.testkit.Jobs;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class ScriptedJobTest {
  @JobTest
  void aHeldMessageIsInTheCheckpointAndArrivesAfterAKill(Jobs jobs) {
    Job job = jobs.of(2, Question.class);

    job.script().hold(0, 1, Question.TAG).checkpointAt(0, 3).kill(1);

    assertThat(job.messages())
        .containsExactly(
            new InFlightMessage(0, 1, Question.TAG, false, 1, "INT", 4, 4, "IIII", List.of(41)));
    assertThat(job.resume().output(0)).isEqualTo("answer 42\n");
  }

  @JobTest
  void aScriptFailsIfItsCallNeverComesThoughTheHeldMessageWasReleased(Jobs jobs) {
    Job job = jobs.of(2, Question.class);

    assertThatThrownBy(
            () ->
                job.script().hold(0, 1, Question.TAG).checkpointAt(0, 2).checkpointAt(1, 9).kill(0))
        .hasMessage("rank 1 never came to call 9: it made 4");
    assertThat(job.output(0)).isEqualTo("answer 42\n");
  }

  @Test
  void aHangSaysWhatEachRankWaitsForAndLeavesNothingBehind() {
    Job job;
    List<ProcessHandle> processes;
    try (Jobs jobs = new Jobs()) {
      job = jobs.of(2, Question.class, "deadlock");
      Run run = job.start();
      run.awaitCall(0, "recv");
      run.awaitCall(1, "barrier");
      processes = run.process().descendants().toList();
      String wanted = "for a message from rank 1 with tag 8";
      String report = "";
      // The details come a second after the wait has begun.
      for (int tries = 0; tries < 600 && !report.contains(wanted); tries++) {
        job.within(Duration.ofMillis(100));
        report = catchThrowableOfType(Hang.class, run::awaitExit).getMessage();
      }
      assertThat(report)
          .containsPattern("rank 0 waits in call 3, recv at .*\\(Question.java:\\d+\\) " + wanted)
          .contains("rank 1 waits in call 4, barrier");
    }
    assertThat(job.home()).doesNotExist();
    assertThat(processes).hasSize(2).noneMatch(Leftovers::runs);
  }
}
