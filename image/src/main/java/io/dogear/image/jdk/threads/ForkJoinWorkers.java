package io.dogear.image.jdk.threads;

import static io.dogear.base.jdk.JdkInternals.UNSAFE;

import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.base.jdk.JdkInternals;
import java.lang.reflect.Method;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinWorkerThread;

/**
 * Puts the idle workers of fork-join pools back, for the sake of their thread locals and fields.
 */
final class ForkJoinWorkers {
  private ForkJoinWorkers() {}

  /** The JDK empties some workers, such as the common pool's, whenever they run out of work. */
  static boolean keepsState(ForkJoinWorkerThread worker) {
    Object queue = JdkInternals.get(worker, "workQueue", Object.class);
    int clears = JdkInternals.get(ForkJoinPool.class, "CLEAR_TLS", Integer.class);
    return (JdkInternals.get(queue, "config", Integer.class) & clears) == 0
        && !worker.getPool().isShutdown();
  }

  /** Declines a worker that would set itself up a second time. */
  static void requireRestartable(ForkJoinWorkerThread worker) {
    for (Class<?> type = worker.getClass();
        !JdkInternals.isJdks(type);
        type = type.getSuperclass()) {
      for (Method method : type.getDeclaredMethods()) {
        if (method.getName().equals("onStart") && method.getParameterCount() == 0) {
          throw new CheckpointDeclinedException(
              "fork-join worker '%s', whose onStart() would run again; set it up in its constructor"
                  .formatted(worker.getName()));
        }
      }
    }
  }

  /** Adds a restored worker to its pool, as the pool does with a new one. */
  static void start(ForkJoinWorkerThread worker) {
    ForkJoinPool pool = worker.getPool();
    // The donor must not use up the number in the name of the pool's next worker.
    Object named = JdkInternals.get(pool, "threadIds");
    Thread donor = new ForkJoinWorkerThread(null, pool, false) {};
    JdkInternals.set(pool, "threadIds", named);
    Object queue = JdkInternals.get(donor, "workQueue", Object.class);
    JdkInternals.set(queue, "owner", worker);
    JdkInternals.set(queue, "config", JdkInternals.get(pool, "config", Long.class).intValue());
    JdkInternals.set(worker, "workQueue", queue);
    UNSAFE.getAndAddLong(
        pool,
        UNSAFE.objectFieldOffset(ForkJoinPool.class, "ctl"),
        JdkInternals.get(ForkJoinPool.class, "RC_UNIT", Long.class)
            + JdkInternals.get(ForkJoinPool.class, "TC_UNIT", Long.class));
    worker.start();
  }
}
