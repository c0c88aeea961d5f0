package io.dogear.ckpt.cut;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Runs tasks in order on a daemon thread, which starts with the first task and outlives any failure
 * of a task. An executor's thread would not do: it allocates in order to wait, so a full heap can
 * kill it and strand its queue, and its death reaches the program's uncaught exception handler.
 */
public final class BackgroundWork {
  private final String name;
  private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
  private @Nullable Thread thread;

  /** A queue whose thread has this name. Each task must report its own failure. */
  public BackgroundWork(String name) {
    this.name = name;
  }

  /** Adds a task. If this throws, the task will not run. */
  public synchronized void add(Runnable task) {
    if (thread == null) {
      thread =
          Thread.ofPlatform()
              .name(name)
              .daemon()
              .inheritInheritableThreadLocals(false)
              .start(this::run);
    }
    tasks.add(task);
    LockSupport.unpark(thread);
  }

  private void run() {
    while (true) {
      try {
        runNext();
      } catch (Throwable e) {
        // The task failed even to report. The deadline of its checkpoint's phase ends the wait.
      }
    }
  }

  private void runNext() {
    Runnable task = tasks.poll();
    if (task != null) {
      task.run();
    } else {
      // A program may interrupt every thread that it finds, and that would end each wait at once.
      boolean _ = Thread.interrupted();
      LockSupport.park();
    }
  }
}
