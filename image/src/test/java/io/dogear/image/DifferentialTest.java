package io.dogear.image;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Programs are saved at every call, resumed in another JVM, and compared with unbroken runs. */
class DifferentialTest {
  private static final boolean FULL = Boolean.getBoolean("dogear.full");
  private static final int SAMPLE_ONE_IN = 3;
  private static final List<Integer> RELEASES = List.of(5, 25, 8, 6, 17, 7, 11, 21);
  private static final List<String> COLLECTORS = List.of("G1", "Parallel", "Z");
  private static final String ONLY_PROGRAMS = "-XX:CompileCommand=compileonly,p.*::*";

  /** Programs warm up first, so that the frames that are saved are compiled ones. */
  private enum Mode {
    INTERPRETED("Parallel", "-Xint"),
    AT_ONCE("Z", "-Xcomp " + ONLY_PROGRAMS + " -Drounds=3"),
    DEFAULT(
        "G1",
        "-XX:CompileCommand=BackgroundCompilation,p.*::*,false -Drounds=3000"
            + " -XX:CompileCommand=CompileThresholdScaling,p.*::*,0.1");

    final String sampled;
    final String options;

    Mode(String sampled, String options) {
      this.sampled = sampled;
      this.options = options;
    }
  }

  record Cell(Mode mode, String collector, int index) {}

  @TempDir Path directory;

  /** The sample has each mode and each collector once. */
  static Stream<Cell> matrix() {
    List<Cell> cells = new ArrayList<>();
    for (Mode mode : Mode.values()) {
      for (int c = 0; c < COLLECTORS.size(); c++) {
        if (FULL || COLLECTORS.get(c).equals(mode.sampled)) {
          cells.add(new Cell(mode, COLLECTORS.get(c), cells.size()));
        }
      }
    }
    return cells.stream();
  }

  @ParameterizedTest
  @MethodSource("matrix")
  void everyImageResumesAsTheUnbrokenRunGoesOn(Cell cell) throws Exception {
    StringJoiner classPath = new StringJoiner(File.pathSeparator);
    List<String> mains = new ArrayList<>();
    Map<Integer, Map<String, String>> sources = new LinkedHashMap<>();
    sources.put(25, Programs.kept("Constructors", "Indirect", "Control", "Globals", "Instance"));
    sources.put(5, Programs.kept("Classic"));
    int programs = FULL ? 4 : 2;
    for (int i = 0; i < programs; i++) {
      int seed = Integer.getInteger("dogear.seed", 0) + cell.index() * programs + i;
      int release = RELEASES.get(seed % RELEASES.size());
      String name = "Seed" + seed + "Java" + release;
      sources
          .computeIfAbsent(release, _ -> new LinkedHashMap<>())
          .put(name, ProgramGenerator.generate(name, seed, release));
    }
    for (var release : sources.entrySet()) {
      classPath.add(Programs.compile(directory, release.getKey(), release.getValue()).toString());
      release.getValue().keySet().forEach(name -> mains.add("p." + name));
    }
    String options =
        cell.mode().options + " -XX:+Use" + cell.collector() + "GC -Doffset=" + cell.index();

    String output = saveAndRestore(options, classPath.toString(), mains);

    assertThat(output).containsPattern("resumed [1-9]");
    assertThat(output.contains(" 0 compiled frames")).isEqualTo(cell.mode() == Mode.INTERPRETED);
  }

  @Test
  void aProgramThatResumesDifferentlyIsCaught() throws Exception {
    String source =
        """
        package p;
        import static io.dogear.image.Probe.*;
        public class Unsaved {
          public static void main(String[] args) { arm(); stop(); log(ProcessHandle.current().pid()); }
        }
        """;
    Path classes = Programs.compile(directory, 25, Map.of("Unsaved", source));

    assertThatThrownBy(
            () -> saveAndRestore("-XX:TieredStopAtLevel=1", "" + classes, List.of("p.Unsaved")))
        .hasMessageContaining("p.Unsaved from line 0, generation 1 differs");
  }

  private String saveAndRestore(String options, String classPath, List<String> mains)
      throws Exception {
    List<String> jvm = List.of(options.split(" "));
    String file = directory.resolve("images").toString();
    List<String> save = new ArrayList<>(List.of("save", file, classPath));
    save.addAll(mains);
    String output = Programs.java(directory, jvm, Differential.class, save);
    List<String> restore = List.of("restore", file, "" + (FULL ? 1 : SAMPLE_ONE_IN));
    output += Programs.java(directory, jvm, Differential.class, restore);
    System.out.print(options + "\n" + output);
    return output;
  }
}
