package io.dogear.itests.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dogear.ckpt.declared.DeclaredState;
import io.dogear.ckpt.declared.Variable;
import java.io.FileWriter;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import mpi.MPI;

/**
 * A declared job whose set-up empties its log. It checkpoints in the third of six steps, and is
 * killed once in the fifth if the file {@code crash} exists. The arguments are its variable's name,
 * and whether the heading stays "buffered".
 */
public final class DeclaredLog {
  private DeclaredLog() {}

  public static void main(String[] args) throws Exception {
    MPI.Init(args);
    Files.writeString(Path.of("settings"), "variable " + args[0]);
    try (PrintWriter log =
        new PrintWriter(new FileWriter("log", UTF_8), !args[1].equals("buffered"))) {
      log.println("heading");
      DeclaredState state = DeclaredState.open();
      Variable<Integer> step = state.shared(args[0], Integer.class, 0);
      for (; step.get() < 6; step.set(step.get() + 1)) {
        if (step.get() == 2 && !state.isResumed()) {
          state.checkpoint("third");
        } else {
          state.point();
        }
        log.println("step " + step.get());
        log.flush();
        if (step.get() == 4) {
          new ProcessBuilder("sh", "-c", "rm crash && kill -9 $PPID").start().waitFor();
        }
      }
    }
    MPI.Finalize();
  }
}
