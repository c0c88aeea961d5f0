package io.dogear.compatibility.cases;

import static io.dogear.compatibility.SteppedUse.STEPS;

import io.dogear.compatibility.Library;
import java.util.Random;
import java.util.stream.IntStream;
import mpi.MPI;

@Library(
    name = "MPI calls under a stream",
    use = "Calls from a lambda that `IntStream.forEach` runs",
    shape = true)
public final class StreamCallsCase {

  private StreamCallsCase() {}

  public static void main(String[] args) throws Exception {
    MPI.Init(args);
    Random random = new Random(1);
    IntStream.range(0, STEPS)
        .map(step -> step * random.nextInt(9))
        .forEach(
            value -> {
              MPI.COMM_WORLD.barrier();
              System.out.println(value);
            });
    MPI.Finalize();
  }
}
