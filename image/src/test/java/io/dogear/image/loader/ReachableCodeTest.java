package io.dogear.image.loader;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.image.Programs;
import io.dogear.image.TestHost;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReachableCodeTest {
  private static final Map<String, String> OTHERS =
      Map.of(
          "Near", "package p; class Near { static Object make() { return new Far[1][1]; } }",
          "Far", "package p; class Far {}",
          "Beside", "package p; class Beside { String text = \"unused.txt\"; }");

  @TempDir Path directory;

  @Test
  void codeReachesWhatItNamesAndNothingBesideIt() throws IOException {
    ReachableCode code =
        reach(
            """
            Near.make();
            Main.class.getResource("/data/mesh-" + args.length + ".bin");
            Main.class.getResource("table.txt");
            System.getenv().keySet().removeIf(name -> name.startsWith("SOLVER_"));
            """);

    assertThat(List.of("p.Near", "p.Far", "p.Beside"))
        .filteredOn(code::mayLoad)
        .containsExactly("p.Near", "p.Far");
    assertThat(List.of("data/mesh-7.bin", "p/table.txt", "p/stable.txt", "unused.txt"))
        .filteredOn(code::namesResource)
        .containsExactly("data/mesh-7.bin", "p/table.txt");
    assertThat(List.of("SOLVER_DEPTH", "SOLVER", "EDITOR"))
        .filteredOn(code::namesVariable)
        .containsExactly("SOLVER_DEPTH");
  }

  @Test
  void codeThatLoadsAClassByNameMayLoadAny() throws IOException {
    assertThat(reach("Class.forName(args[0]);").mayLoad("p.Beside")).isTrue();
  }

  @Test
  void aLibraryThatLoadsByNameMayLoadAPlugInButNotAnotherProgram() throws IOException {
    Path classes =
        Programs.compileMain(
            directory,
            "Library.load(args[0]); Library.load(\"p.Named\");",
            Map.of(
                "Library",
                "package p; class Library { static void load(String name) throws Exception { Class.forName(name); } }",
                "PlugIn",
                "package p; class PlugIn {}",
                "Named",
                "package p; class Named { void main() {} }",
                "Other",
                "package p; class Other { class Part {} void main() {} }"));
    Path jar = directory.resolve("library.jar");
    try (ZipOutputStream out = new ZipOutputStream(Files.newOutputStream(jar))) {
      out.putNextEntry(new ZipEntry("p/Library.class"));
      Files.copy(classes.resolve("p/Library.class"), out);
    }
    List<String> candidates = List.of("p.PlugIn", "p.Named", "p.Other", "p.Other$Part");

    try (Program program =
        Program.onClassPath(jar + ":" + classes, "p.Main", List.of(), TestHost.INSTANCE)) {
      assertThat(candidates)
          .filteredOn(program.reachableCode()::mayLoad)
          .containsExactly("p.PlugIn", "p.Named");
    }
    try (Program program =
        Program.onClassPath(classes.toString(), "p.Main", List.of(), TestHost.INSTANCE)) {
      assertThat(candidates).allMatch(program.reachableCode()::mayLoad);
    }
  }

  private ReachableCode reach(String body) throws IOException {
    Path classes = Programs.compileMain(directory, body, OTHERS);
    try (Program program =
        Program.onClassPath(classes.toString(), "p.Main", List.of(), TestHost.INSTANCE)) {
      return program.reachableCode();
    }
  }
}
