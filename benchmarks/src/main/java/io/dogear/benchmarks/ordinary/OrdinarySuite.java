package io.dogear.benchmarks.ordinary;

import io.dogear.benchmarks.compare.Ratios;
import io.dogear.benchmarks.compare.Sides;
import io.dogear.benchmarks.computing.ComputingSuite;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** What ordinary work costs under Dogear while no checkpoint is due, against a bare JVM. */
public final class OrdinarySuite {
  private OrdinarySuite() {}

  /** Runs the chores whose names match, each for this long, in one JVM on either side. */
  public static Ratios run(Sides sides, int rounds, String pattern, int millis) throws IOException {
    Path work =
        Path.of("").toAbsolutePath().relativize(sides.work().resolve("chores").toAbsolutePath());
    List<String> remove = List.of("rm", "-rf", work.toString());
    sides.run(remove, 0);
    Ratios ratios = new Ratios("Bare JVM", "µs");
    for (int round = 0; round < rounds; round++) {
      sides.clearJob();
      // Each run gets its own directory, as making files is slow just after many have been removed.
      Map<String, Double> bare =
          measure(
              sides,
              work.resolve("bare-" + round),
              directory ->
                  sides.bareJvm(
                      ComputingSuite.JVM_OPTIONS,
                      ChoreTimer.class,
                      directory,
                      pattern,
                      "" + millis));
      Map<String, Double> dogear =
          measure(
              sides,
              work.resolve("ours-" + round),
              directory ->
                  sides.dogear(
                      1,
                      ComputingSuite.jobOptions(),
                      ChoreRank.class,
                      directory,
                      pattern,
                      "" + millis));
      for (Chore chore : ChoreTimer.all(work)) {
        Double peer = bare.get(chore.name());
        Double ours = dogear.get(chore.name());
        if (peer != null && ours != null) {
          ratios.add(chore.name(), chore.target(), peer, ours);
        }
      }
    }
    sides.run(remove, 0);
    return ratios;
  }

  private static Map<String, Double> measure(
      Sides sides, Path directory, Function<String, List<String>> program) throws IOException {
    FileChores files = new FileChores(directory);
    files.makeInputs();
    // Old files are on the disk, and neither side should pay for getting them there.
    sides.run(List.of("sync", "--file-system", directory.toString()), 0);
    List<String> command =
        new ArrayList<>(
            List.of(
                "sh", "-c", "exec \"$@\" < \"$0\" > \"$0.out\"", files.standardInput().toString()));
    command.addAll(program.apply(directory.toString()));
    sides.run(command, 0);
    Map<String, Double> micros = new HashMap<>();
    for (String line : Files.readAllLines(directory.resolve(ChoreTimer.RESULTS))) {
      String[] words = line.split(" ", 2);
      micros.put(words[0], Double.parseDouble(words[1]));
    }
    return micros;
  }
}
