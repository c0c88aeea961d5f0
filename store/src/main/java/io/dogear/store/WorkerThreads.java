package io.dogear.store;

import io.dogear.base.thread.ServiceThreads;
import java.io.IOException;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/**
 * Threads that serve one save or restore. They start as tasks arrive, and end when they are closed.
 *
 * <p>Every task runs, and tasks start in order. A task's failure kills no thread, and is thrown to
 * whoever waits. If no thread can be started, the caller runs its tasks itself. The caller may be a
 * thread of the program, so a wait keeps its interrupt and its permit to park.
 */
final class WorkerThreads implements AutoCloseable {
  interface Task {
    void run() throws IOException;
  }

  private final ServiceThreads threads;
  private final String role;
  private final Queue<Task> queue = new ConcurrentLinkedQueue<>();
  private int limit;
  private int started;
  private int unfinished;
  private boolean closed;
  private @Nullable Throwable failure;

  /** At most {@code limit} threads with this role. */
  WorkerThreads(ServiceThreads threads, String role, int limit) {
    this.threads = threads;
    this.role = role;
    this.limit = limit;
  }

  void submit(Task task) {
    if (!enqueue(task)) {
      helpUntil(0);
    }
  }

  /** Returns whether there is a thread to run the task. */
  private synchronized boolean enqueue(Task task) {
    queue.add(task);
    unfinished++;
    notifyAll();
    if (!closed && started < Math.min(limit, unfinished)) {
      try {
        threads.newThread(role, this::work).start();
        started++;
      } catch (OutOfMemoryError e) {
        limit = started;
      }
    }
    return started > 0 && !closed;
  }

  /** Runs queued tasks on this thread, until at most this many are unfinished or none is queued. */
  void helpUntil(int tasks) {
    while (unfinished() > tasks && runNext()) {}
  }

  synchronized int unfinished() {
    return unfinished;
  }

  /** Waits until at most this many tasks are unfinished, and throws the first failure so far. */
  synchronized void awaitAtMost(int tasks) throws IOException {
    waitUntil(tasks);
    if (failure instanceof IOException e) {
      throw e;
    } else if (failure instanceof RuntimeException e) {
      throw e;
    } else if (failure instanceof Error e) {
      throw e;
    }
  }

  /** As {@link #awaitAtMost}, for tasks whose failure does not matter here. */
  synchronized void waitUntil(int tasks) {
    boolean interrupted = false;
    while (unfinished > tasks) {
      interrupted |= waitOnce();
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  /** Waits for all tasks, and lets the threads end. */
  @Override
  public synchronized void close() {
    closed = true;
    notifyAll();
    waitUntil(0);
  }

  private void work() {
    while (awaitTask()) {
      boolean _ = runNext();
    }
  }

  private synchronized boolean awaitTask() {
    while (queue.isEmpty() && !closed) {
      boolean _ = waitOnce();
    }
    return !queue.isEmpty();
  }

  /** Returns whether the thread was interrupted. A full heap has no room for that exception. */
  @SuppressWarnings("WaitNotInLoop") // The callers loop.
  private boolean waitOnce() {
    try {
      wait();
      return false;
    } catch (InterruptedException | OutOfMemoryError e) {
      return true;
    }
  }

  private boolean runNext() {
    Task task = queue.poll();
    if (task == null) {
      return false;
    }
    Throwable thrown = null;
    try {
      task.run();
    } catch (IOException | RuntimeException | Error e) {
      thrown = e;
    }
    finished(thrown);
    return true;
  }

  private synchronized void finished(@Nullable Throwable thrown) {
    failure = failure == null ? thrown : failure;
    unfinished--;
    notifyAll();
  }
}
