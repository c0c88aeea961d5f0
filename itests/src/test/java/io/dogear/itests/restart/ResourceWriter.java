package io.dogear.itests.restart;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import mpi.MPI;

/**
 * Rank 0 changes resources in the class-path directory that its argument names, and both ranks
 * print what they find. Each step makes two calls. The job fails before its last step if there is a
 * file {@code fail}, so that a restart has changes to roll back.
 */
public final class ResourceWriter {
  private ResourceWriter() {}

  public static void main(String[] args) throws IOException {
    MPI.Init(args);
    Path root = Path.of(args[0]);
    for (int step = 0; step < 4; step++) {
      if (step == 3 && Files.exists(Path.of("fail"))) {
        throw new IllegalStateException("told to fail");
      }
      if (MPI.COMM_WORLD.getRank() == 0 && step > 0) {
        Files.writeString(root.resolve("early.txt"), "e" + step);
        if (step == 2) {
          Files.writeString(root.resolve("late.txt"), "l2");
          Files.writeString(root.resolve("made.txt"), "m2");
          Files.delete(root.resolve("gone.txt"));
        }
      }
      MPI.COMM_WORLD.barrier();
      System.out.println(
          String.join(
              " ", read("early.txt"), read("late.txt"), read("made.txt"), read("gone.txt")));
      MPI.COMM_WORLD.barrier();
    }
    MPI.Finalize();
  }

  private static String read(String name) throws IOException {
    try (InputStream in = ResourceWriter.class.getResourceAsStream("/" + name)) {
      return in == null ? "-" : new String(in.readAllBytes(), UTF_8);
    }
  }
}
