package io.dogear.itests.api;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.recovery.check.Job;
import io.dogear.recovery.check.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs a fat jar that was compiled against another {@code mpi} package, and holds it. That package
 * is declared as the originals are wherever they differ from Dogear's, and does nothing.
 */
class CompiledProgramTest {
  private static final Map<String, String> SOURCES =
      Map.of(
          "MPI",
          """
          package mpi;
          public class MPI {
            public static Intracomm COMM_WORLD;
            public static Comm COMM_SELF;
            public static final int IDENT = 0, CONGRUENT = 3;
            public static String[] Init(String[] args) throws MPIException { return null; }
          }
          """,
          "MPIException",
          "package mpi; public class MPIException extends Exception {}",
          "Comm",
          """
          package mpi;
          public class Comm {
            public int Size() { return -1; }
            public Object clone() { return null; }
            public static int Compare(Comm a, Comm b) { return -1; }
          }
          """,
          "Intracomm",
          """
          package mpi;
          public class Intracomm extends Comm {
            public static String lookupName(String service) { return null; }
          }
          """,
          "Old",
          """
          import mpi.*;
          public class Old {
            public static void main(String[] args) throws MPIException {
              String[] own = MPI.Init(args);
              Comm self = MPI.COMM_SELF;
              Comm copy = (Comm) self.clone();
              boolean congruent = Comm.Compare(self, copy) == MPI.CONGRUENT;
              System.out.println(args[3] + " " + own[0] + " " + copy.Size() + " " + congruent);
              System.out.println(MPI.COMM_WORLD.Size());
              Intracomm.lookupName(own[0]);
            }
          }
          """);

  @TempDir Path home;

  @Test
  void itLinksAgainstOurPackageAndIsToldWhatIsMissing() throws IOException {
    List<String> javac = new ArrayList<>(List.of("-proc:none", "-d", home + "/classes"));
    for (var source : SOURCES.entrySet()) {
      javac.add(Files.writeString(home.resolve(source.getKey() + ".java"), source.getValue()) + "");
    }
    run("javac", javac);
    String jar = home + "/old.jar";
    run("jar", List.of("-c", "-f", jar, "-e", "Old", "-C", home + "/classes", "."));

    try (Job job = new Job(home, 1, List.of("-jar", jar, "word"))) {
      Result result = job.run().expect(1);
      assertThat(job.output(0)).isEqualTo("word word 1 true\n1\n");
      assertThat(result.err() + job.errors(0))
          .contains(
              "Old needs mpi.Intracomm.lookupName, but Dogear does not support dynamic processes",
              "The program needs mpi.Intracomm.lookupName, but Dogear does not support dynamic processes");
    }
  }

  private static void run(String tool, List<String> arguments) {
    String[] words = arguments.toArray(String[]::new);
    assertThat(ToolProvider.findFirst(tool).orElseThrow().run(System.out, System.err, words))
        .isZero();
  }
}
