package io.dogear.itests.threads;

import java.io.IOException;
import java.util.Hashtable;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.FutureTask;
import java.util.logging.FileHandler;
import java.util.logging.LogManager;
import java.util.logging.Logger;
import mpi.MPI;

/** Has a worker own monitors that saving needs, while the main thread counts the live threads. */
public final class ThreadIdioms {
  private static boolean workerIsInside;

  private ThreadIdioms() {}

  public static void main(String[] args) throws Exception {
    MPI.Init(args);
    // This leaves a worker of the common pool, which is not in the main thread's group.
    ForkJoinPool.commonPool().execute(Intermission::arrive);
    Intermission.awaitArrival();
    List<Object> monitors = monitors();
    FutureTask<Object> worker = start(() -> own(monitors));
    Intermission.awaitArrival();
    FutureTask<Object> rival =
        start(
            () -> {
              Intermission.arrive();
              synchronized (monitors.getFirst()) {
                return workerIsInside;
              }
            });
    Intermission.run(1);
    System.out.println("worker: " + worker.get() + ", rival met it: " + rival.get());
    for (int tries = 0; Thread.activeCount() > 1 && tries < 250; tries++) {
      Thread.sleep(20);
    }
    System.out.println("active: " + Thread.activeCount());
    Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> !thread.isDaemon())
        .forEach(thread -> System.out.println("not a daemon: " + thread.getName()));
    MPI.Finalize();
  }

  @SuppressWarnings("JdkObsolete")
  private static List<Object> monitors() throws IOException {
    FileHandler handler = new FileHandler("idioms.log");
    Logger logger = Logger.getLogger("idioms");
    logger.addHandler(handler);
    return List.of(
        new IllegalStateException("the first failure"),
        handler,
        logger,
        LogManager.getLogManager(),
        new Hashtable<String, String>());
  }

  private static String own(List<Object> monitors) {
    if (monitors.isEmpty()) {
      workerIsInside = true;
      Intermission.hold();
      workerIsInside = false;
      return "done";
    }
    synchronized (monitors.getFirst()) {
      return own(monitors.subList(1, monitors.size()));
    }
  }

  private static FutureTask<Object> start(Callable<Object> work) {
    FutureTask<Object> task = new FutureTask<>(work);
    new Thread(task).start();
    return task;
  }
}
