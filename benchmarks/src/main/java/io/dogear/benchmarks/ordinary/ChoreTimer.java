package io.dogear.benchmarks.ordinary;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A program that times chores one after another, and needs nothing of Dogear's. It writes each
 * chore's name and the mean microseconds of its step to the file {@link #RESULTS}.
 *
 * <p>Arguments: a directory that {@link FileChores#makeInputs} has filled, a pattern for the names,
 * and the milliseconds for each chore, of which the last 40% count.
 */
public final class ChoreTimer {
  static final String RESULTS = "results";

  /** Steps run in batches of at least this length, so that reading the clock costs nothing. */
  private static final long BATCH_NANOS = 200_000;

  @SuppressWarnings("UnusedVariable")
  private static volatile long sink;

  private final Chore.Step step;
  private int done;
  private int batch = 1;

  private ChoreTimer(Chore.Step step) {
    this.step = step;
  }

  static List<Chore> all(Path directory) {
    return Stream.of(
            LanguageChores.all(),
            ThreadChores.all(),
            MemoryChores.all(),
            new FileChores(directory).all())
        .flatMap(List::stream)
        .toList();
  }

  /** Runs the chores. */
  public static void main(String[] args) throws Exception {
    Path directory = Path.of(args[0]);
    long nanos = Long.parseLong(args[2]) * 1_000_000;
    List<String> results = new ArrayList<>();
    for (Chore chore : all(directory)) {
      if (Pattern.compile(args[1]).matcher(chore.name()).find()) {
        ChoreTimer timer = new ChoreTimer(chore.setUp().prepare());
        double micros = chore.steps() > 0 ? timer.counted(chore.steps()) : timer.warmed(nanos);
        results.add(chore.name() + " " + micros);
      }
    }
    Files.write(directory.resolve(RESULTS), results);
  }

  private double counted(int steps) throws Exception {
    long start = System.nanoTime();
    run(steps);
    return (System.nanoTime() - start) / 1e3 / steps;
  }

  private double warmed(long nanos) throws Exception {
    double _ = timed(nanos * 3 / 5);
    return timed(nanos * 2 / 5);
  }

  private double timed(long nanos) throws Exception {
    int before = done;
    long start = System.nanoTime();
    long now = start;
    do {
      long batchStart = now;
      run(batch);
      now = System.nanoTime();
      batch *= now - batchStart < BATCH_NANOS ? 2 : 1;
    } while (now - start < nanos);
    return (now - start) / 1e3 / (done - before);
  }

  private void run(int steps) throws Exception {
    long sum = 0;
    for (int i = 0; i < steps; i++) {
      sum += step.run(done++);
    }
    sink = sum;
  }
}
