package io.dogear.compatibility.cases;

import static io.dogear.compatibility.SteppedUse.STEPS;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.dogear.compatibility.Library;
import mpi.MPI;

@Library(
    name = "A child process in each step",
    use = "The program runs another program, and waits for it",
    shape = true)
public final class ChildProcessesCase {

  private ChildProcessesCase() {}

  public static void main(String[] args) throws Exception {
    MPI.Init(args);
    for (int step = 0; step < STEPS; step++) {
      Process child = new ProcessBuilder("expr", "" + step, "+", "1").start();
      System.out.print(new String(child.getInputStream().readAllBytes(), UTF_8) + child.waitFor());
      MPI.COMM_WORLD.barrier();
    }
    MPI.Finalize();
  }
}
