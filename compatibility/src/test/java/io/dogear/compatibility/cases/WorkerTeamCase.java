package io.dogear.compatibility.cases;

import static io.dogear.compatibility.SteppedUse.STEPS;

import io.dogear.compatibility.Library;
import java.util.Random;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import mpi.MPI;

@Library(
    name = "MPI and a team of threads",
    use = "Workers that meet the main thread at a `CyclicBarrier`",
    shape = true)
public final class WorkerTeamCase {

  private WorkerTeamCase() {}

  public static void main(String[] args) throws Exception {
    MPI.InitThread(args, MPI.THREAD_FUNNELED);
    double[] sums = new double[2];
    CyclicBarrier meeting = new CyclicBarrier(sums.length + 1);
    try (ExecutorService team = Executors.newFixedThreadPool(sums.length)) {
      for (int i = 0; i < sums.length; i++) {
        int worker = i;
        var _ =
            team.submit(
                () -> {
                  Random random = new Random(worker);
                  for (int step = 0; step < STEPS; step++) {
                    sums[worker] += random.doubles(10_000).sum();
                    meeting.await();
                    meeting.await();
                  }
                  return null;
                });
      }
      for (int step = 0; step < STEPS; step++) {
        meeting.await();
        System.out.println(sums[0] - sums[1]);
        meeting.await();
        MPI.COMM_WORLD.barrier();
      }
    }
    MPI.Finalize();
  }
}
