package io.dogear.itests.threads;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.recovery.check.Job;
import io.dogear.recovery.check.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BusyThreadsTest {
  @TempDir Path home;

  @Test
  @Tag("slow")
  void aDeclineShowsTheProgramsFramesOfAThreadThatKeepsTryingToStop() throws IOException {
    try (Job job = new Job(home, 1, SlowInitialiser.class)) {
      Run run = job.start();
      run.until("the initialiser", () -> job.errors(0).contains(Intermission.BEGUN));
      run.signal("TERM");
      run.await("declined");
      Files.createFile(home.resolve(Intermission.FILE));
      run.awaitExit();

      assertThat(job.events("declined").getFirst().toString())
          .contains("is being initialised", "SlowInitialiser.tabulate")
          .doesNotContain("StackStreamFactory");
    }
  }

  @Test
  void savingBorrowsStoppedThreadsMonitorsAndResumingAddsNoThread() throws IOException {
    try (Job job = new Job(home, 1, ThreadIdioms.class)) {
      Run run = job.start();
      run.until("all threads", () -> job.errors(0).contains(Intermission.BEGUN));
      job.checkpoint();
      run.signal("TERM");
      run.awaitExit().expect(75);

      Files.createFile(home.resolve(Intermission.FILE));
      job.start().awaitExit().expect(0);

      assertThat(job.outputs())
          .containsExactly(
              """
              worker: done, rival met it: false
              active: 1
              not a daemon: main
              """);
      assertThat(job.events("resuming")).hasSize(1);
      assertThat(job.events("declined")).isEmpty();
    }
  }

  @Test
  void threadsGoOnFromTheMiddleOfTheirWorkAfterAStopAndAKill() throws IOException {
    try (Job job = new Job(home, 2, BusyThreads.class)) {
      Run run = job.start();
      run.until(
          "all threads",
          () ->
              job.errors(0).contains(Intermission.BEGUN)
                  && job.errors(1).contains(Intermission.BEGUN));
      run.signal("TERM");
      run.awaitExit().expect(75);

      run = job.start();
      run.await("running");
      job.checkpoint();
      assertThat(run.killRank(1)).isTrue();
      run.await("restarting");
      Files.createFile(home.resolve(Intermission.FILE));
      run.awaitExit().expect(0);

      String results =
          """
          arena: 77 confined
          children a: true
          children b: true
          computing: true
          ended child: unread 5 false
          hash table: 5050 100 50
          lines: [one, two, three]
          proxy: 42
          read lock a: 2
          read lock b: 3
          receive 1: 10
          receive 2: 20
          reduce 1: 3
          reduce 2: 6
          reference queue: true
          task scope: kelvin kelvin
          timer: put off
          """;
      assertThat(job.outputs()).containsExactly(results, results);
      assertThat(job.events("resuming")).hasSize(2);
      assertThat(job.events("declined")).isEmpty();
    }
  }
}
