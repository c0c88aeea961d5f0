package io.dogear.image;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dogear.image.ConcurrentDifferential.Job;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Generated concurrent programs are saved at random moments, resumed in another JVM, and saved and
 * resumed again. Every run must give the result that the generator knows.
 *
 * <p>{@code -Ddogear.seed} draws other programs. A seed fixes the programs, but not how their
 * threads interleave. To narrow the matrix, {@code -Ddogear.cells} takes a regular expression such
 * as {@code "DEFAULT G1"}, and {@code -Ddogear.scenario} a name such as {@code Pools.futures}.
 */
class ConcurrentDifferentialTest {
  private static final int SEED = Integer.getInteger("dogear.seed", 0);
  private static final List<String> COLLECTORS =
      List.of("Serial", "Parallel", "G1", "Z", "Shenandoah");

  /** This many consecutive seeds have every scenario between them. */
  private static final int ALL_SCENARIOS = 9;

  private static final String QUICK_JVM = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC";

  private enum Mode {
    INTERPRETED("-Xint", ALL_SCENARIOS),
    /** Each run loads the program anew, and so compiles it anew. */
    AT_ONCE("-Xcomp -XX:CompileCommand=compileonly,p.*::*", 2),
    DEFAULT("-XX:CompileCommand=CompileThresholdScaling,p.*::*,0.05", 2 * ALL_SCENARIOS);

    final String options;
    final int programs;

    Mode(String options, int programs) {
      this.options = options;
      this.programs = programs;
    }
  }

  record Cell(Mode mode, String collector, int firstSeed) {}

  @TempDir Path directory;

  static Stream<Cell> matrix() {
    List<Cell> cells = new ArrayList<>();
    int seed = SEED;
    for (Mode mode : Mode.values()) {
      for (String collector : COLLECTORS) {
        if ((mode + " " + collector).matches(System.getProperty("dogear.cells", ".*"))) {
          cells.add(new Cell(mode, collector, seed));
        }
        seed += mode.programs;
      }
    }
    return cells.stream();
  }

  @Test
  void everyScenarioResumesWithItsKnownResult() throws Exception {
    List<ConcurrentProgram> programs = programs(SEED, ALL_SCENARIOS, null);
    assertThat(programs.toString()).contains(ConcurrentProgram.SCENARIOS);

    saveAndRestore(programs, QUICK_JVM, 1, 2);
  }

  @Tag("full")
  @ParameterizedTest
  @MethodSource("matrix")
  void everyModeAndCollectorResumesWithTheKnownResult(Cell cell) throws Exception {
    String options = cell.mode().options + " -XX:+Use" + cell.collector() + "GC";
    if (cell.collector().equals("Shenandoah")) {
      // JDK 25.0.3's optimising compiler can overflow its own stack on this method, in
      // create_phis_on_call_return, as it places this collector's barriers.
      options += " -XX:CompileCommand=exclude,p.Waits::lambda$interrupts$*";
    }

    saveAndRestore(
        programs(cell.firstSeed(), cell.mode().programs, System.getProperty("dogear.scenario")),
        options,
        4,
        4);
  }

  @Tag("slow")
  @Test
  void theCommonPoolResumesInOneNewJvmAfterAnother() throws Exception {
    prepare(List.of(ConcurrentProgram.generate(SEED, Collections.nCopies(6, "Pools.commonPool"))));

    assertThat(runJobs(QUICK_JVM, 1, 1)).contains("saved 1, restored 0, with 0 declines");
    assertThat(runJobs(QUICK_JVM, 1, 1)).contains("saved 1, restored 1, with 0 declines");
    assertThat(runJobs(QUICK_JVM, 0, 1)).contains("restored 1");
  }

  static Stream<PlantedBug> plantedBugs() {
    return Stream.of(PlantedBug.values())
        .limit(Boolean.getBoolean("dogear.full") ? Long.MAX_VALUE : 1);
  }

  @ParameterizedTest
  @MethodSource("plantedBugs")
  void aPlantedBugIsCaught(PlantedBug bug) {
    List<ConcurrentProgram> programs = programs(SEED, ALL_SCENARIOS, bug.scenario);

    assertThatThrownBy(
            () -> saveAndRestore(programs, QUICK_JVM + " -Dhang=5 -Dplanted=" + bug, 3, 3))
        .hasMessageMatching("(?s).*" + bug.symptom + ".*");
  }

  /** Programs of only one scenario, or of any if that is null. */
  private static List<ConcurrentProgram> programs(int firstSeed, int count, String scenario) {
    return IntStream.range(firstSeed, firstSeed + count)
        .mapToObj(
            seed ->
                scenario == null
                    ? ConcurrentProgram.generate(seed)
                    : ConcurrentProgram.generate(seed, Collections.nCopies(3, scenario)))
        .toList();
  }

  private void saveAndRestore(
      List<ConcurrentProgram> programs, String options, int saves, int generations)
      throws Exception {
    prepare(programs);

    assertThat(runJobs(options, saves, 1)).contains("with 0 declines");
    assertThat(runJobs(options, 1, generations)).containsPattern("restored [1-9].*with 0 declines");
  }

  private void prepare(List<ConcurrentProgram> programs) throws Exception {
    Map<String, String> sources = Programs.kept(ConcurrentProgram.LIBRARY.toArray(String[]::new));
    programs.forEach(program -> sources.put(program.name(), program.source()));
    String classes = Programs.compile(directory, 25, sources).toString();
    ConcurrentDifferential.write(
        directory.resolve("jobs"),
        programs.stream().map(program -> new Job(classes, program, null, 0)).toList());
  }

  private String runJobs(String options, int saves, int generations) throws Exception {
    String output =
        Programs.java(
            directory,
            List.of((options + " -Ddogear.seed=" + SEED).split(" ")),
            ConcurrentDifferential.class,
            List.of("" + directory.resolve("jobs"), "" + saves, "" + generations));
    System.out.print(options + "\n" + output);
    return output;
  }
}
