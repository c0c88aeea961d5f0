package io.dogear.itests.operating;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.recovery.check.Job;
import io.dogear.recovery.check.JsonMap;
import io.dogear.recovery.check.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DeadlockTest {
  private static final String AT_ONCE = "--deadlock-after=1ms";

  @TempDir Path home;

  @Test
  void aDeadlockEndsTheJobAndSaysWhoWaitsForWhomThoughCheckpointsAreFrequent() throws IOException {
    try (Job job = new Job(home, 3, Waiting.class, "ring")) {
      String hook = "--on-event=echo \"$DOGEAR_EVENT\" >> events";
      assertThat(job.run(AT_ONCE, "--every", "0.2s", hook).expect(1).err())
          .contains(
              "rank 0: thread 'main' waits in recv for a message from rank 1 with tag 7, at "
                  + Waiting.class.getName()
                  + ".receive(Waiting.java:",
              "rank 1: thread 'main' waits in recv for a message from rank 0 with tag 7",
              "rank 1: Arrived, but matched by no receive: a message from rank 0 with tag 8.",
              "rank 2: thread 'main' waits in Finalize");
      assertThat(Files.readAllLines(home.resolve("events"))).containsExactly("deadlock", "failed");
    }
  }

  @Test
  @Tag("slow")
  void statusAndInspectShowEveryThreadAndTheirDeadlockIsFoundAfterARestart() {
    try (Job job = new Job(home, 2, Waiting.class, "threads")) {
      Run run = job.start("--deadlock-after=never", "--time-limit=1h");
      run.awaitCall(0, "recv");
      run.until(
          "all threads to wait",
          () -> job.command("status").expect(0).out().contains("thread 'receiver' to end"));
      JsonMap status = job.command("status", "--json").expect(0).json();
      assertThat(status.getArray("ranks").getObject(0).getArray("threads").getObject(1))
          .containsEntry("name", "receiver")
          .containsEntry("peer", 1)
          .containsEntry("tag", 3);
      assertThat(status.getInt("timeLeftSeconds")).isBetween(3400, 3600);
      job.command("checkpoint", "--stop").expect(0);
      run.awaitExit().expect(75);
      assertThat(job.command("inspect").expect(0).out())
          .containsPattern("Thread 'receiver' of ranks 0-1:\n  at .*Waiting.receive, line \\d+");

      assertThat(job.run(AT_ONCE).expect(1).err())
          .contains(
              "resuming from checkpoint",
              "ranks 0-1: thread 'main' waits in Thread.join for thread 'receiver' to end",
              "thread 'blocked' waits in synchronized for a lock that thread 'main' holds",
              "thread 'virtual' waits",
              "rank 0: thread 'receiver' waits in recv for a message from rank 1 with tag 3")
          .doesNotContain("pool-");
    }
  }

  @Test
  @Tag("slow")
  void aDeclaredJobIsFoundDeadlockedWhileACheckpointWaitsForItsPoint() {
    try (Job job = new Job(home, 2, Waiting.class, "declared")) {
      assertThat(job.run(AT_ONCE, "--every", "0.1s").expect(1).err())
          .contains("rank 1: thread 'main' waits in recv for a message from rank 0 with tag 7");
    }
  }

  @Test
  @Tag("slow")
  void aPoolThatWasNeverShutDownIsNamedAfterTheOtherRanksHaveExited() {
    try (Job job = new Job(home, 2, Waiting.class, "pool")) {
      assertThat(job.run(AT_ONCE).expect(1).err())
          .contains("rank 0: the process has exited", "'pool-1-thread-1'", "needs shutdown()");
    }
  }

  @Test
  @Tag("slow")
  void aFullHeapOnAnotherThreadNamesTheOption() {
    try (Job job = new Job(home, 1, Waiting.class, "heap")) {
      assertThat(job.run("-J-Xmx48m").expect(3).err()).contains("exited with code 3", "-J-Xmx");
    }
  }

  @Test
  @Tag("full")
  void aJobThatIsSlowInAnyWayIsNoDeadlock() throws InterruptedException {
    try (Job job = new Job(home, 2, Waiting.class, "slow").within(Duration.ofMinutes(3))) {
      Run run = job.start(AT_ONCE);
      run.until("rank 0 to read its input", () -> job.output(0).contains("input?"));
      Thread.sleep(Duration.ofSeconds(5));
      run.input("A").awaitExit().expect(0);
      assertThat(job.output(0)).isEqualTo("false\ninput?\n65\n");
    }
  }
}
