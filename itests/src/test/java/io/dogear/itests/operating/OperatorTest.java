package io.dogear.itests.operating;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.itests.Checkpoints;
import io.dogear.recovery.check.Job;
import io.dogear.recovery.check.JsonMap;
import io.dogear.recovery.check.Run;
import io.dogear.recovery.control.ProcessId;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OperatorTest {
  @TempDir Path home;

  @Test
  void anOperatorWatchesCheckpointsStopsAndBranchesAJob() throws IOException {
    try (Job job = new Job(home, 2, Ledger.class, "3", "0", "go").in(home.resolve("my job"))) {
      Run run = job.start("--keep", "2");
      run.until("the last round", () -> job.outputs().equals(Ledger.expected(2, 2)));
      run.awaitCall(1, "sleep");

      assertThat(job.command("checkpoint", "--name", "keeper").expect(0).out())
          .contains("1 (keeper)");
      run.await("committed");
      for (int i = 0; i < 3; i++) {
        run.signal("USR1");
        run.await("committed");
      }
      assertThat(Checkpoints.stored(job)).containsExactly(1L, 3L, 4L);

      JsonMap status = job.command("status", "--json").expect(0).json();
      assertThat(status.getString("state")).isEqualTo("running");
      assertThat(status.getObject("lastCheckpoint").getInt("id")).isEqualTo(4);
      assertThat(status.getArray("ranks").getObject(1))
          .containsEntry("rank", 1)
          .containsEntry("host", ProcessId.current().host())
          .containsEntry("pid", (int) run.rank(1).orElseThrow().pid());
      assertThat(job.run().expect(1).err()).contains("a job is running in");

      // A terminal sends Ctrl-C to every process of the job.
      run.process().children().forEach(rank -> Run.signal("INT", rank));
      run.signal("INT");
      run.awaitExit().expect(75);
      assertThat(job.command("checkpoint").expect(1).err()).contains("no job is running");

      try (Job other = new Job(home, 2, Ledger.class, "4", "0", "go").in(job.directory())) {
        assertThat(other.run().expect(1).err())
            .contains("the arguments [\"3\",\"0\",\"go\"], not [\"4\"");
      }
      Files.createFile(home.resolve("go"));
      assertThat(job.run("--from", "keeper").expect(0).err())
          .contains("resuming from checkpoint 1");
      assertThat(job.outputs()).isEqualTo(Ledger.expected(2, 3));
      assertThat(Checkpoints.stored(job)).containsExactly(1L, 4L, 5L);

      job.in(home.resolve("branch")).run("--from", "my job:keeper").expect(0);
      assertThat(job.events("resuming")).hasSize(1);
      assertThat(job.outputs()).isEqualTo(Ledger.expected(2, 3));
    }
  }

  @Test
  void aTimerCheckpointsAndTerminationOfEveryProcessStopsAtACheckpoint() {
    try (Job job = new Job(home, 2, Ledger.class, "1", "0", "go")) {
      Run run = job.start("--every", "0.2 S");
      run.await("committed");
      run.await("committed");
      run.process().children().forEach(rank -> Run.signal("TERM", rank));
      run.signal("TERM");

      assertThat(run.awaitExit().expect(75).err()).contains("stopped at checkpoint");
      assertThat(job.events("restarting")).isEmpty();
    }
  }

  @Test
  void rankZeroReadsAPipeOnceOverARestartAndArgumentsStayAsTheyWereTyped() {
    String input =
        IntStream.range(0, 3000).mapToObj(i -> "line " + i + "\n").collect(Collectors.joining());
    try (Job job = new Job(home, 2, Echo.class, "--dir", "a b", "@x", "-n")) {
      job.start("-J-Dcolour=dark red", "--at", "0:2000:kill").input(input).awaitExit().expect(0);

      String heading = "[--dir, a b, @x, -n] dark red\n";
      assertThat(job.events("resuming")).hasSize(1);
      assertThat(job.outputs()).containsExactly(heading + input, heading);
    }
  }
}
