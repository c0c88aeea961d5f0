package io.dogear.itests.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.FileWriter;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import mpi.MPI;
import org.crac.Core;

/**
 * Writes files in its working directory for six steps, and checkpoints in the third. In the fifth
 * it waits while the file {@code hold} exists, and is killed once if the file {@code crash} does.
 */
public final class FrameWriterJob {
  static final String LONG_NAME = "n".repeat(255);

  private FrameWriterJob() {}

  public static void main(String[] args) throws Exception {
    MPI.Init(args);
    int rank = MPI.COMM_WORLD.getRank();
    Files.createDirectories(Path.of("frames"));
    try (PrintWriter log = new PrintWriter(new FileWriter("log" + rank, UTF_8), true);
        PrintWriter console = new PrintWriter(new FileWriter("/dev/stdout", UTF_8), true)) {
      for (int step = 0; step < 6; step++) {
        log.println("step " + step);
        if (rank == 0) {
          console.println("line " + step);
          writeStep(step);
        }
        MPI.COMM_WORLD.barrier();
        if (rank == 0 && step == 2) {
          Core.checkpointRestore();
        } else if (rank == 0 && step == 4) {
          while (Files.exists(Path.of("hold"))) {
            Thread.sleep(10);
          }
          new ProcessBuilder("sh", "-c", "rm crash && kill -9 $PPID").start().waitFor();
        }
        MPI.COMM_WORLD.barrier();
      }
    }
    MPI.Finalize();
  }

  private static void writeStep(int step) throws Exception {
    Path sum = Path.of(LONG_NAME);
    Files.writeString(sum, (step == 0 ? "" : Files.readString(sum)) + step);
    Files.copy(sum, Path.of("frames", "frame " + step));
    Files.deleteIfExists(Path.of("current"));
    Files.createLink(Path.of("current"), Path.of("frames", "frame " + step));
    Files.writeString(
        Path.of("results"),
        "row " + step + "\n",
        StandardOpenOption.CREATE,
        StandardOpenOption.APPEND);
    new ProcessBuilder("sh", "-c", "echo shell " + step + " >> tool.log").start().waitFor();
    new ProcessBuilder("echo", "child " + step)
        .redirectOutput(ProcessBuilder.Redirect.appendTo(new File("tool.log")))
        .start()
        .waitFor();
  }
}
