package io.dogear.benchmarks.allocation;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dogear.benchmarks.compare.Ratios;
import io.dogear.benchmarks.compare.Sides;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Ranks with Dogear's default options, against as many bare JVMs with the parallel collector. */
public final class AllocationSuite {
  private static final double TARGET = 1.1;

  private AllocationSuite() {}

  /** Runs the cases whose names match. A side's time is that of its slowest JVM. */
  public static Ratios run(Sides sides, int rounds, String pattern) throws IOException {
    Ratios ratios = new Ratios("Bare JVM", "s");
    for (int round = 0; round < rounds; round++) {
      for (int ranks = 1; ranks <= 2; ranks++) {
        for (AllocationWork work : AllocationWork.values()) {
          String name = work.label() + "-" + ranks;
          if (Ratios.chosen(name, pattern)) {
            sides.clearJob();
            List<String> job =
                sides.dogear(ranks, List.of("--every", "1h"), AllocationRank.class, work.name());
            ratios.add(name, TARGET, bare(sides, work, ranks), slowest(sides.run(job, 0)));
          }
        }
      }
    }
    return ratios;
  }

  private static double bare(Sides sides, AllocationWork work, int jvms) throws IOException {
    List<Process> running = new ArrayList<>();
    for (int i = 0; i < jvms; i++) {
      running.add(
          sides.start(
              sides.bareJvm(List.of("-XX:+UseParallelGC"), AllocationWork.class, work.name())));
    }
    double seconds = 0;
    for (Process jvm : running) {
      seconds = Math.max(seconds, slowest(new String(jvm.getInputStream().readAllBytes(), UTF_8)));
      var _ = jvm.onExit().join();
    }
    return seconds;
  }

  private static double slowest(String output) {
    return output.lines().mapToDouble(Double::parseDouble).max().orElseThrow();
  }
}
