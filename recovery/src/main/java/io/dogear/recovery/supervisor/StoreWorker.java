package io.dogear.recovery.supervisor;

import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Runs the supervisor's changes to the store in order on another thread, so that the supervisor can
 * give up on an fsync that does not return. One thread calls it.
 */
final class StoreWorker {
  /** A change was not begun, because an earlier one has not come back. */
  static final class StillStuck extends TimeoutException {}

  private @Nullable ThreadPoolExecutor executor;
  private @Nullable Future<?> last;

  /**
   * Makes a change and returns its result, or throws what the change threw.
   *
   * @throws TimeoutException if it is not done in time; it then goes on in the background
   */
  <T> T within(Duration limit, Callable<T> change) throws TimeoutException {
    if (isStuck()) {
      throw new StillStuck();
    }
    try {
      return submit(new FutureTask<>(change)).get(limit.toNanos(), TimeUnit.NANOSECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new TimeoutException();
    } catch (ExecutionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(e);
    }
  }

  /** Makes a change that nothing depends on: in time if it can, or else after the stuck one. */
  void eventually(Duration limit, Runnable change) {
    if (isStuck()) {
      Future<?> _ = submit(new FutureTask<>(change, true));
      return;
    }
    try {
      Object _ = within(limit, Executors.callable(change, true));
    } catch (TimeoutException e) {
      // It goes on in the background.
    }
  }

  private boolean isStuck() {
    return last != null && !last.isDone();
  }

  private <T> Future<T> submit(FutureTask<T> task) {
    if (executor == null) {
      executor =
          new ThreadPoolExecutor(
              0,
              1,
              1,
              TimeUnit.SECONDS,
              new LinkedBlockingQueue<>(),
              Thread.ofPlatform().name("dogear-store").daemon().factory());
    }
    executor.execute(task);
    last = task;
    return task;
  }
}
