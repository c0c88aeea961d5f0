package io.dogear.itests.examples;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.examples.Heat;
import io.dogear.recovery.check.Job;
import io.dogear.recovery.check.JsonMap;
import io.dogear.recovery.check.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class HeatKillsTest {
  private static final int KILLS = Boolean.getBoolean("dogear.full") ? 50 : 6;
  private static final int RANKS = 4;
  private static final int SIDE = 200;
  private static final int STEPS = 12_000;

  /** An event of the job, and the longest wait after it before a kill. */
  private record Moment(String event, int millis) {}

  private static final List<Moment> MOMENTS =
      List.of(new Moment("committed", 200), new Moment("launched", 600), new Moment("begun", 40));

  @TempDir Path home;
  private final SplittableRandom random = new SplittableRandom(Long.getLong("dogear.seed", 1));

  /** How many kills came straight after each kind of event. */
  private final Map<String, Integer> landed = new HashMap<>();

  private int kills;

  @Test
  void heatGivesTheSameBitsWheneverItsRanksAreKilled() throws Exception {
    String expected = SequentialHeat.output(SIDE, STEPS);
    for (int round = 0; kills < KILLS; round++) {
      assertThat(round).as("jobs that ended before they were killed").isLessThan(2 * KILLS);
      try (Job job = newJob(round)) {
        Run run = job.start("--every", "300ms", "--max-restarts", "" + KILLS);
        killUntilItEnds(run);
        run.awaitExit().expect(0);
        assertThat(job.output(0)).isEqualTo(expected);
        tally(job.events("launched", "running", "begun", "committed", "restarting"));
      }
    }
    System.out.println("Kills by the event before them: " + landed);
    assertThat(landed.keySet())
        .as("restores and checkpoints were hit")
        .contains("launched", "begun");
  }

  private Job newJob(int round) throws IOException {
    Path directory = Files.createDirectory(home.resolve("" + round));
    return new Job(directory, RANKS, Heat.class, "" + SIDE, "" + STEPS);
  }

  private void killUntilItEnds(Run run) throws InterruptedException {
    for (int turn = 0; kills + turn < KILLS; turn++) {
      Moment moment = MOMENTS.get(turn % MOMENTS.size());
      if (hasFinished(run.await(moment.event(), "finished"))) {
        return;
      }
      Thread.sleep(random.nextInt(moment.millis()));
      run.killRank(random.nextInt(RANKS));
      if (hasFinished(run.await("restarting", "finished"))) {
        return;
      }
    }
  }

  private static boolean hasFinished(JsonMap event) {
    return event.getString("event").equals("finished");
  }

  private void tally(List<JsonMap> events) {
    for (int i = 1; i < events.size(); i++) {
      if (events.get(i).getString("event").equals("restarting")) {
        kills++;
        landed.merge(events.get(i - 1).getString("event"), 1, Integer::sum);
      }
    }
  }
}
