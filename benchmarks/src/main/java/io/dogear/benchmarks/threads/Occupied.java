package io.dogear.benchmarks.threads;

import java.util.SplittableRandom;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import mpi.MPI;

/** An MPI program of two ranks that prints one line, and then stays at one activity for ever. */
public final class Occupied {
  /** The program's argument. */
  enum Activity {
    /** Two threads of each rank compute. */
    COMPUTING,
    /** Tasks of three kinds of pool wait for a queue, and the main thread waits for one of them. */
    POOLS,
    /** One thread of each rank waits for a message, while another reduces again and again. */
    MPI_CALLS
  }

  private Occupied() {}

  /** Runs one rank. */
  public static void main(String[] args) throws Exception {
    MPI.InitThread(args, MPI.THREAD_MULTIPLE);
    MPI.COMM_WORLD.barrier();
    if (MPI.COMM_WORLD.getRank() == 0) {
      System.out.println("started");
    }
    switch (Activity.valueOf(args[0])) {
      case COMPUTING -> {
        Thread.ofPlatform().start(Occupied::compute);
        compute();
      }
      case POOLS -> waitInPools();
      case MPI_CALLS -> callMpi();
    }
  }

  private static void compute() {
    SplittableRandom random = new SplittableRandom(1);
    double sum = 0;
    while (sum >= 0) {
      sum += Math.sqrt(random.nextDouble());
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The tasks never end.
  private static void waitInPools() throws Exception {
    BlockingQueue<String> empty = new LinkedBlockingQueue<>();
    Callable<String> take = empty::take;
    ExecutorService fixed = Executors.newFixedThreadPool(4);
    for (int i = 0; i < 8; i++) {
      fixed.submit(take);
    }
    Executors.newScheduledThreadPool(1).schedule(take, 1, TimeUnit.HOURS);
    new ForkJoinPool(2).submit(take);
    fixed.submit(take).get();
  }

  private static void callMpi() {
    Thread.ofPlatform().start(() -> MPI.COMM_WORLD.recv(new int[1], 1, MPI.INT, MPI.ANY_SOURCE, 0));
    int[] least = {0};
    while (least[0] == 0) {
      MPI.COMM_WORLD.allReduce(least, 1, MPI.INT, MPI.MIN);
    }
  }
}
