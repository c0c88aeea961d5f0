package io.dogear.benchmarks.threads;

import io.dogear.benchmarks.compare.Ratios;
import io.dogear.benchmarks.compare.Sides;
import io.dogear.benchmarks.computing.Kernel;
import io.dogear.store.Checkpoint;
import io.dogear.store.JobStore;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Stream;

/** How fast busy threads stop, and what a checkpoint and a resume cost them afterwards. */
public final class ThreadSuite {
  private static final double STOP_BUDGET_SECONDS = 1;
  private static final double LOSS_BUDGET_SECONDS = 0.5;
  private static final double RESUMED_TARGET = 1.05;
  private static final List<String> OPTIONS = List.of("--every", "1h");

  private final Sides sides;
  private final long millis;
  private final Ratios ratios = new Ratios("Base", "s or µs");

  private ThreadSuite(Sides sides, long millis) {
    this.sides = sides;
    this.millis = millis;
  }

  /** Runs the cases whose names match. Each phase of a case takes a multiple of {@code millis}. */
  public static Ratios run(Sides sides, int rounds, String pattern, int millis)
      throws IOException, InterruptedException {
    ThreadSuite suite = new ThreadSuite(sides, millis);
    for (int round = 0; round < rounds; round++) {
      for (Occupied.Activity activity : Occupied.Activity.values()) {
        String name = "sigterm-" + activity.name().toLowerCase(Locale.ROOT).replace('_', '-');
        if (Ratios.chosen(name, pattern)) {
          suite.stop(name, activity);
        }
      }
      if (Ratios.chosen("checkpoint", pattern)) {
        suite.checkpoint("stencil", Stream.of(Kernel.STENCIL));
        suite.checkpoint("ejml", Stream.of(Kernel.EJML));
        suite.checkpoint(
            "13 kernels", Stream.of(Kernel.values()).filter(k -> k != Kernel.WAIT_NOTIFY));
      }
      if (Ratios.chosen("resumed", pattern)) {
        suite.resume();
      }
    }
    sides.clearJob();
    return suite.ratios;
  }

  private void stop(String name, Occupied.Activity activity)
      throws IOException, InterruptedException {
    sides.clearJob();
    try (EndlessJob job = start(2, Occupied.class, activity.name())) {
      String _ = job.line();
      Thread.sleep(2 * millis);
      ratios.add(name + " / budget", 1, STOP_BUDGET_SECONDS, job.stop());
    }
  }

  /** The loss is how much longer the laps after the request took than as many did before it. */
  private void checkpoint(String name, Stream<Kernel> kernels) throws IOException {
    sides.clearJob();
    try (EndlessJob job = start(1, Laps.class, kernels.map(Kernel::name).toArray(String[]::new))) {
      String _ = job.line();
      String warm = job.linesFor(4 * millis).getLast();
      List<String> before = job.linesFor(2 * millis);
      job.requestCheckpoint();
      List<String> after = job.linesFor(4 * millis);
      double _ = job.stop();
      double lap = secondsBetween(warm, before.getLast()) / before.size();
      double loss = secondsBetween(before.getLast(), after.getLast()) - lap * after.size();
      Checkpoint first = JobStore.open(sides.job()).list().getFirst().open();
      String pauseNanos = Objects.requireNonNull(first.properties().get(Checkpoint.PAUSE_NANOS));
      // Noise can make a small loss negative, which the geometric mean could not take.
      double beyond = Math.max(0.001, loss - Long.parseLong(pauseNanos) / 1e9);
      ratios.add(
          "checkpoint, " + name + ": loss beyond the pause / budget",
          1,
          LOSS_BUDGET_SECONDS,
          beyond);
    }
  }

  private static double secondsBetween(String earlierLap, String laterLap) {
    return (number(laterLap, 0) - number(earlierLap, 0)) / 1e3;
  }

  private void resume() throws IOException {
    sides.clearJob();
    List<String> fresh = turns();
    List<String> resumed = turns();
    for (String kind : TurnTakers.KINDS) {
      String name = "resumed / fresh: " + kind + " thread";
      ratios.add(name, RESUMED_TARGET, median(fresh, kind), median(resumed, kind));
    }
  }

  private List<String> turns() throws IOException {
    try (EndlessJob job = start(1, TurnTakers.class)) {
      String _ = job.line();
      List<String> _ = job.linesFor(2 * millis);
      List<String> turns = job.linesFor(2 * millis);
      double _ = job.stop();
      return turns;
    }
  }

  private static double median(List<String> turns, String kind) {
    double[] micros =
        turns.stream()
            .filter(turn -> turn.startsWith(kind + " "))
            .mapToDouble(turn -> number(turn, 1))
            .sorted()
            .toArray();
    if (micros.length == 0) {
      throw new IllegalStateException("the " + kind + " thread had no turn; raise --millis");
    }
    return micros[micros.length / 2];
  }

  private static double number(String line, int word) {
    return Double.parseDouble(line.split(" ", -1)[word]);
  }

  private EndlessJob start(int ranks, Class<?> main, String... arguments) throws IOException {
    return new EndlessJob(sides, sides.dogear(ranks, OPTIONS, main, arguments));
  }
}
