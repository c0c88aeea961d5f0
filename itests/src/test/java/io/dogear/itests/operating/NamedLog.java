package io.dogear.itests.operating;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileWriter;
import java.io.Writer;
import java.util.Locale;
import mpi.MPI;

/** Prints its argument and its locale in each step, and logs the steps in a file of that name. */
final class NamedLog {
  private NamedLog() {}

  public static void main(String[] args) throws Exception {
    String name = MPI.Init(args)[0];
    try (Writer log = new FileWriter(name + ".txt", UTF_8)) {
      for (int step = 0; step < 4; step++) {
        System.out.println(name + " " + Locale.getDefault());
        log.append(Integer.toString(step)).flush();
        MPI.COMM_WORLD.barrier();
      }
    }
    MPI.Finalize();
  }
}
