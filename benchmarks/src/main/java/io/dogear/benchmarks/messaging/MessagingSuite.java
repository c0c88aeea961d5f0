package io.dogear.benchmarks.messaging;

import io.dogear.benchmarks.compare.Ratios;
import io.dogear.benchmarks.compare.Sides;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** A list of cases and the number of ranks to run them on. */
@SuppressWarnings("ImmutableEnumChecker") // The suppliers are method references.
public enum MessagingSuite {
  HEADLINE(2, Cases::headline),
  /** Each case is the first second of a job of its own. The peer is still timed warm. */
  FIRST_SECOND(2, Cases::firstSecond),
  SIZES(2, Cases::sizes),
  BUFFERS(2, Cases::buffers),
  DIRECT(2, Cases::direct),
  TYPES(2, Cases::types),
  QUEUES(2, Cases::queues),
  COLLECTIVES(2, Cases::collectives),
  FENCE(2, Cases::fence),
  LOCKS(2, Cases::locks),
  RANKS4(4, Cases::collectives),
  RANKS8(8, Cases::collectives);

  private final int ranks;
  private final Supplier<List<Case>> cases;

  MessagingSuite(int ranks, Supplier<List<Case>> cases) {
    this.ranks = ranks;
    this.cases = cases;
  }

  /** Runs the cases whose names contain a match of a pattern, on each side in turn. */
  public Ratios run(Sides sides, int rounds, String pattern) throws IOException {
    List<Case> chosen = cases.get().stream().filter(c -> Ratios.chosen(c.name(), pattern)).toList();
    Ratios ratios = new Ratios("Open MPI in C", "µs");
    for (int round = 0; round < rounds; round++) {
      if (this == FIRST_SECOND) {
        for (Case each : chosen) {
          runOnce(sides, List.of(each), ratios);
        }
      } else {
        runOnce(sides, chosen, ratios);
      }
    }
    return ratios;
  }

  private void runOnce(Sides sides, List<Case> chosen, Ratios ratios) throws IOException {
    Path file = sides.work().resolve("cases.txt");
    Files.write(file, chosen.stream().map(Case::toLine).toList());
    Map<String, Double> peer = microseconds(sides.run(sides.peer(ranks, file.toString()), 0));
    String cold = "-J-D" + DogearSide.COLD_PROPERTY + "=" + (this == FIRST_SECOND);
    // Checkpointing is armed, and none falls due.
    List<String> options = List.of("--fresh", "--every", "never", cold);
    Map<String, Double> dogear =
        microseconds(sides.run(sides.dogear(ranks, options, DogearSide.class, file.toString()), 0));
    for (Case each : chosen) {
      ratios.add(
          each.name(),
          each.targetOver(sides.route()),
          Objects.requireNonNull(peer.get(each.name())),
          Objects.requireNonNull(dogear.get(each.name())));
    }
  }

  private static Map<String, Double> microseconds(String output) {
    return output
        .lines()
        .map(line -> line.split(" ", -1))
        .collect(Collectors.toMap(words -> words[0], words -> Double.parseDouble(words[1]) / 1e3));
  }
}
