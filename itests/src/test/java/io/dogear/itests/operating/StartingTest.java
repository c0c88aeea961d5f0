package io.dogear.itests.operating;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.examples.DeclaredHeat;
import io.dogear.recovery.check.Harness;
import io.dogear.recovery.check.Job;
import io.dogear.recovery.check.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The ways to start a job: from source, by its directory, as with mpirun, and by plain java. */
class StartingTest {
  @TempDir Path home;
  private Job job;

  @BeforeEach
  void writeAProject() throws IOException {
    job = new Job(home, 0, List.of());
    Path sources = Files.createDirectories(home.resolve("my project/src/demo"));
    Files.writeString(
        sources.resolve("Words.java"),
        """
        package demo;
        class Words {
          static String say() { return System.getenv("GREETING") + " " + System.getProperty("who"); }
        }
        """);
    Files.writeString(
        sources.resolve("Solver.java"),
        """
        package demo;
        import java.nio.file.*;
        import mpi.MPI;
        public class Solver {
          public static void main(String[] args) throws Exception {
            MPI.Init(args);
            System.out.println("before " + Words.say());
            MPI.COMM_WORLD.barrier();
            MPI.COMM_WORLD.barrier();
            MPI.COMM_WORLD.barrier();
            System.out.println("after " + Words.say() + " " + args[0]);
            Files.writeString(Path.of("done-" + MPI.COMM_WORLD.getRank()), "yes");
            MPI.Finalize();
          }
        }
        """);
  }

  @AfterEach
  void endProcesses() {
    job.close();
  }

  private Result dogear(String directory, String... arguments) {
    job.workingIn(home.resolve(directory));
    return Harness.launch(job, List.of(arguments)).input("").awaitExit();
  }

  @Test
  void aSourceFileRunsAsUnderMpirunAndResumesFromAnywhereAfterAMove() throws IOException {
    Result first =
        dogear(
                "my project",
                "run",
                "-np",
                "2",
                "--fresh",
                "--at",
                "0:3:stop",
                "--tag-output",
                "-x",
                "GREETING=a 'b' $c",
                "java",
                "-Dwho=rank-{rank}",
                "-Xlog:gc:gc-{rank}.log",
                "src/demo/Solver.java",
                "-Dx")
            .expect(75);
    assertThat(first.out().lines())
        .containsExactlyInAnyOrder(
            "[1,0]<stdout>:before a 'b' $c rank-0", "[1,1]<stdout>:before a 'b' $c rank-1");
    assertThat(home.resolve("my project/gc-1.log")).isNotEmptyFile();

    Files.move(home.resolve("my project"), home.resolve("moved"));
    Result second = dogear(".", "resume", "moved/Solver.job", "--keep", "1").expect(0);
    assertThat(second.out().lines())
        .containsExactlyInAnyOrder(
            "[1,0]<stdout>:after a 'b' $c rank-0 -Dx", "[1,1]<stdout>:after a 'b' $c rank-1 -Dx");
    assertThat(home.resolve("moved/done-1")).hasContent("yes");
    assertThat(Harness.scratch(job)).isEmptyDirectory();

    Result third = dogear(".", "resume", "moved/Solver.job").expect(0);
    assertThat(third.out()).isEmpty();
    assertThat(third.err()).contains("has finished");
  }

  @Test
  @Tag("slow")
  void aRefusedCommandDoesNotBecomeTheJobsOwn() {
    String source = "src/demo/Solver.java";
    dogear("my project", "run", "-n", "1", "--at", "0:3:stop", source, "right").expect(75);
    dogear("my project", "run", "-n", "1", source, "wrong").expect(1);

    assertThat(dogear("my project", "resume", "Solver.job").expect(0).out())
        .isEqualTo("after null null right\n");
  }

  @Test
  @Tag("slow")
  void aSourceFileThatDoesNotCompileMakesNoJob() throws IOException {
    Files.writeString(home.resolve("Broken.java"), "class Broken { int x = nothing; }\r\n");

    assertThat(dogear(".", "run", "-n", "1", "Broken.java").expect(2).err())
        .contains("Broken.java:1: error", "does not compile");
    assertThat(home.resolve("Broken.job")).doesNotExist();
  }

  @Test
  void plainJavaRunsAProgramAsItsOnlyRankEvenIfItDeclaresItsState() throws IOException {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    String classPath =
        dogear(".", "classpath").expect(0).out().strip()
            + ":"
            + Job.classPathOf(DeclaredHeat.class);
    String main = DeclaredHeat.class.getName();

    Result plain =
        Harness.launch(job, new ProcessBuilder(java, "-cp", classPath, main, "16", "20"))
            .awaitExit()
            .expect(0);

    assertThat(plain.err()).contains("the only rank").hasLineCount(1);
    assertThat(plain.out())
        .isNotBlank()
        .isEqualTo(dogear(".", "run", "-n", "1", "-cp", classPath, main, "16", "20").out());
  }
}
