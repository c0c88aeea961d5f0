package io.dogear.compatibility.cases;

import static io.dogear.compatibility.SteppedUse.STEPS;

import io.dogear.compatibility.Library;
import java.util.Random;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.TimeUnit;
import mpi.MPI;

@Library(
    name = "Virtual threads and scheduled tasks",
    use = "A virtual thread that feeds a queue, and a task that is scheduled for later",
    shape = true)
public final class VirtualThreadsCase {

  private VirtualThreadsCase() {}

  public static void main(String[] args) throws Exception {
    MPI.InitThread(args, MPI.THREAD_FUNNELED);
    BlockingQueue<Double> samples = new SynchronousQueue<>();
    try (ExecutorService feeders = Executors.newVirtualThreadPerTaskExecutor();
        ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor()) {
      ScheduledFuture<String> later = timer.schedule(() -> "late", 1, TimeUnit.HOURS);
      var _ =
          feeders.submit(
              () -> {
                Random random = new Random(1);
                for (int step = 0; step < STEPS; step++) {
                  samples.put(random.nextDouble());
                }
                return null;
              });
      for (int step = 0; step < STEPS; step++) {
        System.out.println(samples.take());
        MPI.COMM_WORLD.barrier();
      }
      System.out.println(later.cancel(false));
    }
    MPI.Finalize();
  }
}
