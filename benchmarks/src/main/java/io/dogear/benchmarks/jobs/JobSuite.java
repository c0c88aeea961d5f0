package io.dogear.benchmarks.jobs;

import com.grack.nanojson.JsonObject;
import io.dogear.benchmarks.compare.Ratios;
import io.dogear.benchmarks.compare.Sides;
import io.dogear.examples.Heat;
import io.dogear.recovery.control.EventJournal;
import io.dogear.recovery.control.JobFiles;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** Whole jobs on two ranks, from the command to its exit. */
public final class JobSuite {
  private JobSuite() {}

  /** Runs the cases whose names match. */
  public static Ratios run(Sides sides, int rounds, String pattern) throws IOException {
    Ratios ratios = new Ratios("Peer", "s");
    List<String> empty = sides.dogear(2, List.of(), Empty.class);
    // The first command after a build makes the start-up cache.
    sides.run(empty, 0);
    for (int round = 0; round < rounds; round++) {
      double startUp = sides.seconds(empty, 0);
      if (Ratios.chosen("empty", pattern)) {
        ratios.add("empty job / Open MPI in C", 2, sides.seconds(sides.peer(2), 0), startUp);
      }
      if (Ratios.chosen("restart", pattern)) {
        ratios.add("restart after a kill / empty job", 1.5, startUp, restart(sides));
      }
      if (Ratios.chosen("heat-idle", pattern)) {
        heat(sides, ratios, "heat-idle: every 1h / never", 1.01, "1h", "1024", "12000");
      }
      if (Ratios.chosen("heat-saved", pattern)) {
        // Two plates of 128 MiB on each rank.
        heat(sides, ratios, "heat-saved: every 1m / never", 1.02, "1m", "5792", "4000");
      }
    }
    return ratios;
  }

  private static void heat(
      Sides sides, Ratios ratios, String name, double target, String every, String... arguments) {
    double never =
        sides.seconds(sides.dogear(2, List.of("--every", "never"), Heat.class, arguments), 0);
    double armed =
        sides.seconds(sides.dogear(2, List.of("--every", every), Heat.class, arguments), 0);
    ratios.add(name, target, never, armed);
  }

  /** The seconds from the commit, at which a rank is killed, until all ranks run again. */
  private static double restart(Sides sides) throws IOException {
    sides.clearJob();
    sides.run(sides.dogear(2, List.of("--at", "0:3:kill"), Sleeper.class), 0);
    List<JsonObject> events = EventJournal.read(new JobFiles(sides.job()));
    return Duration.between(last(events, "committed"), last(events, "running")).toNanos() / 1e9;
  }

  private static Instant last(List<JsonObject> events, String kind) {
    return events.reversed().stream()
        .filter(event -> kind.equals(event.getString("event")))
        .map(event -> Instant.parse(event.getString("time")))
        .findFirst()
        .orElseThrow();
  }
}
