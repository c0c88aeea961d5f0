package io.dogear.itests.restart;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.recovery.check.Harness;
import io.dogear.recovery.check.Job;
import io.dogear.recovery.check.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SettingsTest {
  private static final String TITLE = "a \"b\" \\n #c";
  private static final String[] FIRST_OPTIONS = {
    "--at", "0:2-:stop", "-J-ea", "-J-Dtitle=" + TITLE, "-J-Duser.language=de", "-J-Dunread=1"
  };
  private static final List<String> FIRST_SHELL =
      List.of(
          "LC_ALL=C.UTF-8",
          "JAVA_TOOL_OPTIONS=-Dwidth=7 -Dfile.encoding=ISO-8859-1",
          "TZ=Asia/Tokyo",
          "SOLVER_DEPTH=3",
          "SLURM_JOB_NAME=first",
          "API_TOKEN=first-secret");
  private static final List<String> OTHER_SHELL =
      List.of(
          "LC_ALL=C.UTF-8",
          "TZ=UTC",
          "SOLVER_DEPTH=3",
          "SLURM_JOB_NAME=second",
          "API_TOKEN=second-secret",
          "EDITOR=ed",
          "PWD=/elsewhere");

  @TempDir Path home;

  @Test
  void whatWasReadIsKeptOrRefusedByName() throws IOException {
    run("plain", FIRST_SHELL, FIRST_OPTIONS).expect(75);

    assertThat(run("plain", OTHER_SHELL, "-J-Dwidth=8", "-J-Dunread=2", "-J-da").expect(1).err())
        .contains("-Dwidth has changed", "[-ea] and are [-da]", "--fresh")
        .doesNotContain("unread", "resuming");
    assertThat(run("plain", with("SOLVER_DEPTH=hidden")).expect(1).err())
        .contains("SOLVER_DEPTH has changed")
        .doesNotContain("hidden", "API_TOKEN", "resuming");
    assertThat(run("plain", with("LC_ALL=C")).expect(1).err())
        .contains("locale", "UTF-8", "LC_ALL")
        .doesNotContain("resuming");

    // What a resumed job keeps must reach its own checkpoints.
    run("plain", OTHER_SHELL, "--at", "0:1-:stop", "-J-Dunread=2").expect(75);
    assertNoFileHolds("-secret");
    assertThat(run("plain", OTHER_SHELL).expect(0).err()).contains("-ea, -Dtitle, -Dunread");
    assertThat(output())
        .startsWith(line(7, 3, "first"))
        .endsWith(line(7, 3, "second") + "Asia/Tokyo\n")
        .hasLineCount(4);
  }

  @Tag("slow")
  @Test
  void aProgramThatCopiesItsEnvironmentDependsOnlyOnTheVariablesThatItNames() throws IOException {
    run("copy", FIRST_SHELL, FIRST_OPTIONS).expect(75);
    assertNoFileHolds("-secret");

    assertThat(run("copy", with("SOLVER_DEPTH=4")).expect(1).err())
        .contains(": SOLVER_DEPTH has changed. ");
    assertThat(run("copy", OTHER_SHELL, "-J-Dheight=1").expect(1).err())
        .contains("-Dheight was not set");
    assertThat(
            run("copy", OTHER_SHELL, "-J-Djava.io.tmpdir=" + home, "-J-Dsite.name=added")
                .expect(0)
                .err())
        .contains("goes on without", "-Dsite.name");
    assertThat(output()).endsWith(line(7, 3, "second") + "Asia/Tokyo\n");
  }

  @Tag("slow")
  @Test
  void aVariableThatWasReadFromAProcessBuilderIsCompared() {
    run("builder", FIRST_SHELL, FIRST_OPTIONS).expect(75);

    assertThat(run("builder", with("SOLVER_DEPTH=4")).expect(1).err())
        .contains(": SOLVER_DEPTH has changed. ");
    run("builder", OTHER_SHELL).expect(0);
  }

  @Tag("slow")
  @Test
  void aDeclaredJobTakesNewSettingsAndKeepsThoseThatAreLeftOff() throws IOException {
    run("declared", FIRST_SHELL, FIRST_OPTIONS).expect(75);

    assertThat(run("declared", with("SOLVER_DEPTH=4"), "-J-Dwidth=8").expect(0).err())
        .contains("resuming", "-Dwidth has changed, SOLVER_DEPTH has changed");
    assertThat(output()).endsWith(line(8, 4, "second") + "Asia/Tokyo\n");
  }

  @Tag("slow")
  @Test
  void aWorkingDirectoryThatTheLocaleCannotNameIsRefused() throws IOException {
    // The shell makes the name, so that this JVM's own locale does not matter.
    String enter = "d=$(printf 'Gr\\303\\274n') && mkdir \"$d\" && cd \"$d\" && exec \"$@\"";
    try (Job job = new Job(home, 1, SettingsReader.class, "plain")) {
      Harness.through(job, List.of("env", "LC_ALL=C", "sh", "-c", enter, "sh"));

      assertThat(job.run().expect(1).err()).contains("the working directory", "locale", "LC_ALL");
      assertThat(job.directory()).doesNotExist();
    }
  }

  @Tag("cluster")
  @Test
  void underALauncherEachVariableIsComparedWhereItIsSet() throws IOException {
    List<String> root = List.of("OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1");
    List<String> three = Stream.concat(root.stream(), Stream.of("SOLVER_DEPTH=3")).toList();
    String mpirun = "mpirun.openmpi --mca btl self --mca oob_tcp_if_include lo";
    String setting = mpirun + " -x SOLVER_DEPTH=";

    run("plain", root, "--launcher", setting + 3, "--at", "0:2:stop").expect(75);
    assertThat(run("plain", root, "--launcher", setting + 4).expect(1).err())
        .contains("rank 0", "SOLVER_DEPTH has changed");

    // From here on the rank has the value from its supervisor, which can then compare it.
    run("plain", three, "--launcher", mpirun, "--at", "0:1-:stop").expect(75);
    assertThat(run("plain", root, "--launcher", mpirun).expect(1).err())
        .contains("SOLVER_DEPTH is no longer set")
        .doesNotContain("resuming");
    run("plain", three, "--launcher", mpirun).expect(0);
    assertThat(output().lines().filter(line -> line.startsWith("null null 3 "))).hasSize(3);
  }

  private static String line(int width, int depth, String batchJob) {
    return "%d %s %d %s true de ISO-8859-1 \u00b5\n".formatted(width, TITLE, depth, batchJob);
  }

  private static List<String> with(String variable) {
    return Stream.concat(OTHER_SHELL.stream(), Stream.of(variable)).toList();
  }

  private Result run(String mode, List<String> variables, String... options) {
    List<String> shell = new ArrayList<>(List.of("env"));
    shell.addAll(variables);
    try (Job job = Harness.through(new Job(home, 1, SettingsReader.class, mode), shell)) {
      return job.run(options);
    }
  }

  private String output() throws IOException {
    return Files.readString(home.resolve("output/rank-0.out"));
  }

  private void assertNoFileHolds(String text) throws IOException {
    try (Stream<Path> tree = Files.walk(home.resolve("job/checkpoints"))) {
      for (Path file : tree.filter(Files::isRegularFile).toList()) {
        assertThat(Files.readString(file, ISO_8859_1).replace("\0", "")).doesNotContain(text);
      }
    }
  }
}
