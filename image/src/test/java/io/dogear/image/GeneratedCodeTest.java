package io.dogear.image;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Programs with class loaders of their own, generated classes and adapted method handles are saved
 * at every call, resumed in another JVM, and compared with unbroken runs.
 */
class GeneratedCodeTest {
  @TempDir Path directory;

  @Test
  void everyImageResumesAsTheUnbrokenRunGoesOn() throws Exception {
    saveAndRestore(List.of("-XX:TieredStopAtLevel=1"), "Plugins", "Handles", "Bootstraps");
  }

  @Test
  @Tag("full")
  void compiledFramesOfMethodHandlesResume() throws Exception {
    saveAndRestore(
        List.of(
            "-Xcomp",
            "-XX:-TieredCompilation",
            "-XX:CompileCommand=compileonly,p.*::*",
            "-XX:CompileCommand=compileonly,java.lang.invoke.LambdaForm$MH*::guard*",
            "-XX:CompileCommand=compileonly,java.lang.invoke.LambdaForm$MH*::try*",
            "-Djava.lang.invoke.MethodHandle.CUSTOMIZE_THRESHOLD=0"),
        "Handles");
  }

  private void saveAndRestore(List<String> options, String... programs) throws Exception {
    String images = directory.resolve("images").toString();
    String classes = Programs.compile(directory, 25, Programs.kept(programs)).toString();
    List<String> save = new ArrayList<>(List.of("save", images, classes));
    for (String program : programs) {
      save.add("p." + program);
    }

    Programs.java(directory, options, Differential.class, save);
    String output =
        Programs.java(directory, options, Differential.class, List.of("restore", images, "1"));

    assertThat(output).containsPattern("resumed [1-9]\\d");
  }
}
