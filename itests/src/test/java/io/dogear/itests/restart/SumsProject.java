package io.dogear.itests.restart;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.recovery.check.Harness;
import io.dogear.recovery.check.Job;
import io.dogear.store.disk.PrivateFiles;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.spi.ToolProvider;

/** A user's directory with a program that the test builds, and builds again in another version. */
record SumsProject(Path home) {
  /** Version 1 adds 1 from each source in each of four steps. The first step's call is number 2. */
  private static final String SOURCE =
      """
      import java.io.File;
      import mpi.MPI;

      public class Sums {
        public static void main(String[] args) throws Exception {
          MPI.Init(args);
          int code = 0;
          int resource = 0;
          for (int step = 0; step < 4; step++) {
            code += VERSION;
            try (var in = Sums.class.getResourceAsStream("/weight.txt")) {
              int streamed = in.read() - '0';
              MPI.COMM_WORLD.barrier();
              try (var again = Sums.class.getResource("weight.txt").openStream()) {
                resource += streamed * (again.read() - '0');
              }
            }
            while (step == 1 && new File("hold").exists()) {
              Thread.sleep(20);
            }
          }
          System.out.println(code + " " + resource + " " + Late.version());
          MPI.Finalize();
        }
      }

      class Late {
        static int version() {
          return LATE;
        }
      }

      class Bystander {
        static int version() {
          return OTHER;
        }
      }
      """;

  /** Compiles into an empty directory {@code classes}, with a version for each of its parts. */
  Path build(int main, int late, int resource, int bystander) throws IOException {
    Path classes = home.resolve("classes");
    PrivateFiles.remove(classes);
    String text =
        SOURCE
            .replace("VERSION", "" + main)
            .replace("LATE", "" + late)
            .replace("OTHER", "" + bystander);
    Path source = Files.writeString(home.resolve("Sums.java"), text);
    tool("javac", "-proc:none", "-cp", Harness.productClassPath(), "-d", "" + classes, "" + source);
    Files.writeString(classes.resolve("weight.txt"), "" + resource);
    return classes;
  }

  /** Packs the classes, and overwrites the jar in place, as {@code cp} does. */
  Path pack() throws IOException {
    Path draft = home.resolve("draft.jar");
    tool("jar", "-cf", "" + draft, "-C", "" + home.resolve("classes"), ".");
    return Files.write(home.resolve("sums.jar"), Files.readAllBytes(draft));
  }

  Job job(String classPath) {
    return new Job(home, 1, List.of("-cp", classPath, "Sums"));
  }

  static void tool(String name, String... arguments) {
    StringWriter text = new StringWriter();
    PrintWriter out = new PrintWriter(text);
    int code = ToolProvider.findFirst(name).orElseThrow().run(out, out, arguments);
    assertThat(code).as(text.toString()).isZero();
  }
}
