package io.dogear.image;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.image.ImageRun.Saved;
import io.dogear.image.change.*;
import io.dogear.image.loader.BuildMapping;
import java.nio.file.Path;
import java.util.*;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/**
 * Random programs are saved, edited at random and resumed. Each resume gives what {@link
 * EditableProgram}'s interpreter gives, or is refused.
 */
@ExtendWith(InOwnJvm.class)
class RandomEditsTest {
  private static final int FIRST_SEED = Integer.getInteger("dogear.seed", 0);
  private static final int SEEDS = Boolean.getBoolean("dogear.full") ? 600 : 40;

  @TempDir Path directory;

  private record Trial(
      int seed,
      String main,
      String classPath,
      Saved image,
      Migration migration,
      List<String> expected) {
    boolean isRight(UnaryOperator<Migration> bug) {
      try {
        return ImageRun.migrated(classPath, main, image, bug.apply(migration), _ -> false)
            .log
            .equals(expected);
      } catch (Exception | AssertionError e) {
        return false;
      }
    }
  }

  @Test
  void eachResumeEqualsTheModelOrIsRefused() throws Exception {
    List<Trial> accepted = new ArrayList<>();
    for (String debug : List.of(Rebuilds.WITHOUT_NAMES, Rebuilds.WITH_NAMES)) {
      List<Trial> trials = new ArrayList<>();
      for (int first = 0; first < SEEDS; first += 100) {
        trials.addAll(accepted(debug, FIRST_SEED + first, Math.min(100, SEEDS - first)));
      }
      System.out.println(debug + ": accepted " + trials.size() + " of " + SEEDS);
      assertThat(trials.stream().filter(trial -> !trial.isRight(same -> same)).map(Trial::seed))
          .as("the values of -Ddogear.seed that resume wrongly with %s", debug)
          .isEmpty();
      assertThat(trials.size()).as("accepted with %s", debug).isGreaterThan(SEEDS / 2);
      accepted.addAll(trials);
    }
    assertThat(accepted)
        .as("variables that keep their slots")
        .anyMatch(trial -> !trial.isRight(RandomEditsTest::withOldSlots));
    assertThat(accepted)
        .as("lambdas that keep their numbers")
        .anyMatch(trial -> !trial.isRight(RandomEditsTest::withOldLambdas));
  }

  private List<Trial> accepted(String debug, int firstSeed, int count) throws Exception {
    Map<String, String> oldSources = new HashMap<>();
    Map<String, String> newSources = new HashMap<>();
    List<Integer> stops = new ArrayList<>();
    List<List<String>> expected = new ArrayList<>();
    for (int seed = firstSeed; seed < firstSeed + count; seed++) {
      EditableProgram program = new EditableProgram(seed);
      String name = "Seed" + seed;
      oldSources.put(name, program.source(name));
      List<EditableProgram.State> states = program.stops();
      stops.add(new Random(seed).nextInt(states.size()));
      // An edit may undo another, or change nothing.
      for (int edits = 0;
          edits <= seed % 3 || program.source(name).equals(oldSources.get(name));
          edits++) {
        program.edit();
      }
      newSources.put(name, program.source(name));
      expected.add(program.resume(states.get(stops.getLast())));
    }
    String old = Rebuilds.compile(directory, debug, oldSources);
    String edited = Rebuilds.compile(directory, debug, newSources);
    List<Trial> trials = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      String main = "p.Seed" + (firstSeed + i);
      int stop = stops.get(i);
      Saved image = ImageRun.fresh(old, main, call -> call == stop).images.getFirst();
      BuildComparison.Outcome outcome = Rebuilds.compare(edited, main, image);
      if (outcome.changes().stream().allMatch(Change::isAcceptable)) {
        trials.add(
            new Trial(firstSeed + i, main, edited, image, outcome.migration(), expected.get(i)));
      }
    }
    return trials;
  }

  private static Migration withOldSlots(Migration right) {
    var frames = new HashMap<>(right.frames());
    frames.replaceAll(
        (_, move) ->
            new FrameMove(
                move.site(),
                move.positions().keySet().stream()
                    .collect(Collectors.toMap(slot -> slot, slot -> slot))));
    return new Migration(right.names(), right.classes(), frames, List.of(), Set.of());
  }

  private static Migration withOldLambdas(Migration right) {
    BuildMapping names = right.names();
    BuildMapping wrong = new BuildMapping(names.classes(), Map.of(), Map.of(), names.newFields());
    return new Migration(wrong, right.classes(), right.frames(), List.of(), Set.of());
  }
}
