package io.dogear.compatibility.cases;

import static io.dogear.compatibility.SteppedUse.STEPS;

import io.dogear.compatibility.Library;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import mpi.MPI;

@Library(
    name = "Parallel streams and futures",
    use = "A `CompletableFuture` that runs a parallel stream while the main thread communicates",
    shape = true)
public final class ParallelStreamsCase {

  private ParallelStreamsCase() {}

  public static void main(String[] args) throws Exception {
    MPI.InitThread(args, MPI.THREAD_FUNNELED);
    for (int step = 0; step < STEPS; step++) {
      int seed = step;
      CompletableFuture<Long> count =
          CompletableFuture.supplyAsync(
              () ->
                  IntStream.range(0, 200_000).parallel().filter(i -> i % (seed + 2) == 0).count());
      MPI.COMM_WORLD.barrier();
      System.out.println(count.join());
    }
    MPI.Finalize();
  }
}
