package io.dogear.itests.operating;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dogear.ckpt.declared.DeclaredState;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import mpi.MPI;

/** Takes one step for each argument, and prints what the step reads from standard input. */
public final class InputReader {
  private InputReader() {}

  public static void main(String[] args) throws IOException, InterruptedException {
    MPI.Init(args);
    for (String step : args) {
      switch (step) {
        case "call" -> MPI.COMM_WORLD.barrier();
        case "declare" -> saveAndFailOnce(DeclaredState.open());
        case "available" -> IO.print(System.in.available());
        case "line" -> printLine();
        case "descriptor" -> printTwoBytes(new FileInputStream(FileDescriptor.in));
        case "child" -> new ProcessBuilder("head", "-c2").inheritIO().start().waitFor();
        default -> {
          try (InputStream in = new FileInputStream(step)) {
            printTwoBytes(in);
          }
        }
      }
    }
    MPI.Finalize();
  }

  private static void saveAndFailOnce(DeclaredState state) {
    state.checkpoint(null);
    if (!state.isResumed()) {
      System.exit(3);
    }
  }

  private static void printLine() {
    try {
      IO.println(IO.readln());
    } catch (RuntimeException e) {
      IO.println("caught " + e);
    }
  }

  private static void printTwoBytes(InputStream in) throws IOException {
    IO.print(new String(in.readNBytes(2), UTF_8));
  }
}
