package io.dogear.itests.restart;

import static io.dogear.itests.restart.SumsProject.tool;
import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.recovery.check.Harness;
import io.dogear.recovery.check.Job;
import io.dogear.recovery.check.Run;
import io.dogear.store.disk.PrivateFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Real jobs resume on builds and settings that have changed. */
class AcceptChangesTest {
  private static final String ACCEPT = "--accept-changes";

  /** Divides by zero in step 5. */
  private static final String BUGGY =
      """
      import java.io.*;
      import java.nio.file.*;
      import java.util.function.*;
      import mpi.MPI;

      public class Solver {
        static class Total { long value; }

        public static void main(String[] args) throws Exception {
          MPI.Init(args);
          Total total = new Total();
          LongUnaryOperator twice = x -> 2 * x;
          long[] part = new long[1];
          try (Writer log = new FileWriter("steps-" + MPI.COMM_WORLD.getRank())) {
            for (int step = 0; step < 8; step++) {
              part[0] = 60 / (5 - step);
              MPI.COMM_WORLD.allReduce(part, 1, MPI.LONG, MPI.SUM);
              total.value += twice.applyAsLong(part[0]);
              log.write(step + setting() + " ");
              log.flush();
              while (step == 6 && new File("hold").exists()) {
                Thread.sleep(20);
              }
            }
          }
          System.out.println(total.value + " " + Weights.last());
          MPI.Finalize();
        }

        static String setting() throws IOException {
          try (var in = Solver.class.getResourceAsStream("/mark.txt")) {
            return new String(in.readAllBytes()) + System.getProperty("mark", "");
          }
        }
      }
      """;

  private static final String FIXED =
      BUGGY
          .replace(
              "part[0] = 60 / (5 - step);",
              "int left = 5 - step; part[0] = left == 0 ? 1 : 60 / left;")
          .replace("long value;", "long value; int spare;")
          .replace("Total total =", "LongUnaryOperator none = x -> 0; Total total =");

  /** Two ranks add twice 12, 15, 20, 30, 60, 1, -60 and -30 each. */
  private static final String RESULT = "192";

  @TempDir Path home;

  @Test
  void aJobThatHasThrownResumesOnTheFixedCode() throws IOException {
    build(BUGGY, 1, "a");
    try (Job job = job(2)) {
      job.run("--at", "0:4:stop").expect(75);
      assertThat(job.run().expect(1).err()).contains("ArithmeticException");
      String steps = Files.readString(home.resolve("steps-0"));

      build(FIXED.replace("long value;", "int value;"), 1, "a");
      assertThat(job.run(ACCEPT).expect(1).err())
          .contains("--accept-changes can't", "! the field Solver$Total.value had the type long");
      build(FIXED, 1, "a");
      assertThat(job.run().expect(1).err())
          .contains(
              "--accept-changes would accept", "the method Solver.main(String[]) has changed");
      assertThat(home.resolve("steps-0")).hasContent(steps);

      assertThat(job.run(ACCEPT).expect(0).err())
          .contains("the field Solver$Total.spare is new, and starts as 0");
      assertThat(job.outputs()).containsOnly(RESULT + " 1\n");
      assertThat(home.resolve("steps-1")).hasContent("0a 1a 2a 3a 4a 5a 6a 7a ");
      assertThat(job.events("changes-accepted")).singleElement().asString().contains("Solver.main");
      assertThat(job.directory().resolve("program-copies")).doesNotExist();
    }
  }

  @Tag("slow")
  @Test
  void acceptedChangesHoldForLaterRestartsBeforeAndAfterTheNextCheckpoint() throws IOException {
    build(BUGGY, 1, "a");
    Files.createFile(home.resolve("hold"));
    try (Job job = job(1)) {
      job.run("--at", "0:4:stop", "-J-Dmark=x").expect(75);
      build(FIXED, 2, "b");
      assertThat(job.run("-J-Dmark=y").expect(1).err())
          .contains(
              "mark.txt has changed",
              "-Dmark has changed",
              "Weights.class has changed",
              "would accept");

      Run first = job.start(ACCEPT, "-J-Dmark=y");
      first.await("running");
      assertThat(first.killRank(0)).isTrue();
      first.await("restarting");
      first.await("running");
      first.destroy();

      build("// A comment.\n" + FIXED, 2, "b");
      Run second = job.start("-J-Dmark=y");
      second.await("running");
      job.checkpoint();
      assertThat(second.killRank(0)).isTrue();
      second.await("restarting");
      second.await("running");
      job.command("checkpoint", "--stop").expect(0);
      assertThat(second.awaitExit().expect(75).err()).contains("as accepted before");

      Files.delete(home.resolve("hold"));
      assertThat(job.run().expect(0).err()).doesNotContain("changed");
      assertThat(job.output(0)).isEqualTo("96 2\n");
      assertThat(Files.readString(home.resolve("steps-0"))).matches("(\\dax )+(\\dby )+");
    }
  }

  @Tag("slow")
  @Test
  void newDebugInformationNeedsNeitherTheOptionNorTheJobsCopy() throws IOException {
    build(FIXED, 1, "a");
    try (Job job = job(2)) {
      job.run("--at", "0:4:stop").expect(75);
      PrivateFiles.remove(job.directory().resolve("program-copies"));
      build("// A comment.\n\n" + FIXED.replace("part", "share"), 1, "a", "-g");

      assertThat(job.run().expect(0).err()).doesNotContain("changed");
      assertThat(job.outputs()).containsOnly(RESULT + " 1\n");
    }
  }

  @Tag("slow")
  @Test
  void aLoadedLibraryIsComparedWithTheJobsCopyOfIt() throws IOException {
    String usesLibraryEarly = FIXED.replace("MPI.Init(args);", "MPI.Init(args); Weights.last();");
    build(usesLibraryEarly, 1, "a");
    Files.createFile(home.resolve("hold"));
    try (Job job = job(1)) {
      job.run("--at", "0:4:stop").expect(75);
      build(usesLibraryEarly, 2, "a");
      Run run = job.start(ACCEPT);
      run.await("running");
      assertThat(run.killRank(0)).isTrue();
      run.await("restarting");
      Files.delete(home.resolve("hold"));

      assertThat(run.awaitExit().expect(0).err()).contains("the method Weights.last() has changed");
      assertThat(job.output(0)).isEqualTo("96 2\n");
    }
  }

  @Tag("slow")
  @Test
  void aNewCollectiveIsRefusedInTheLoopAndAcceptedBehindIt() throws IOException {
    // The job never serialises these lambdas, so they may be renumbered.
    String source =
        FIXED.replace(
            "Total total =",
            "Runnable[] idle = {(Runnable & Serializable) () -> {}}; Total total =");
    String barrier = "MPI.COMM_WORLD.barrier();";
    build(source.replace("MPI.Finalize();", "idle[0].run(); MPI.Finalize();"), 1, "a");
    try (Job job = job(2)) {
      job.run("--at", "0:4:stop").expect(75);
      build(source.replace("log.flush();", "log.flush();" + barrier), 1, "a");
      assertThat(job.run(ACCEPT).expect(1).err())
          .contains("! the method Solver.main(String[]) has gained a call of barrier");

      build(
          source
              .replace("idle = {", "idle = {(Runnable & Serializable) () -> Weights.last(), ")
              .replace("MPI.Finalize();", barrier + "idle[0].run(); MPI.Finalize();"),
          1,
          "a");
      job.run(ACCEPT).expect(0);
      assertThat(job.outputs()).containsOnly(RESULT + " 1\n");
    }
  }

  private Job job(int ranks) {
    return new Job(home, ranks, List.of("-cp", "classes:library.jar", "Solver"));
  }

  /** Builds the program and a library in a jar of its own. */
  private void build(String source, int weight, String mark) throws IOException {
    build(source, weight, mark, "-g:source,lines");
  }

  private void build(String source, int weight, String mark, String debug) throws IOException {
    Path classes = home.resolve("classes");
    PrivateFiles.remove(classes);
    String library = "public class Weights { static int last() { return " + weight + "; } }";
    tool(
        "javac",
        debug,
        "-proc:none",
        "-cp",
        Harness.productClassPath(),
        "-d",
        "" + classes,
        "" + Files.writeString(home.resolve("Solver.java"), source),
        "" + Files.writeString(home.resolve("Weights.java"), library));
    tool("javac", "-d", "" + classes, "" + home.resolve("Weights.java"));
    tool("jar", "-cf", "" + home.resolve("library.jar"), "-C", "" + classes, "Weights.class");
    Files.delete(classes.resolve("Weights.class"));
    Files.writeString(classes.resolve("mark.txt"), mark);
  }
}
