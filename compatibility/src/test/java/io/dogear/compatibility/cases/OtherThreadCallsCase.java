package io.dogear.compatibility.cases;

import static io.dogear.compatibility.SteppedUse.STEPS;

import io.dogear.compatibility.Library;
import java.util.Random;
import mpi.MPI;

@Library(
    name = "MPI calls from another thread",
    use = "A thread of the program makes the calls, and the main thread joins it",
    shape = true)
public final class OtherThreadCallsCase {

  private OtherThreadCallsCase() {}

  public static void main(String[] args) throws Exception {
    MPI.InitThread(args, MPI.THREAD_SERIALIZED);
    Thread solver =
        Thread.ofPlatform()
            .start(
                () -> {
                  Random random = new Random(1);
                  for (int step = 0; step < STEPS; step++) {
                    System.out.println(random.nextInt());
                    MPI.COMM_WORLD.barrier();
                  }
                });
    solver.join();
    MPI.Finalize();
  }
}
