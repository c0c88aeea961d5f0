package io.dogear.base.thread;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;

/** Makes the threads of one rank, and holds the one policy for their failure. */
public final class ServiceThreads {
  private final Thread.UncaughtExceptionHandler onFailure;

  /** Threads whose failure goes to this handler, and never to the program's. */
  public ServiceThreads(Thread.UncaughtExceptionHandler onFailure) {
    this.onFailure = onFailure;
  }

  /** An unstarted thread for one task. */
  public Thread newThread(String role, Runnable task) {
    Thread thread = new DogearThread(role, task);
    thread.setUncaughtExceptionHandler(onFailure);
    return thread;
  }

  /** An unstarted thread for an agent. */
  public AgentThread agentThread(String role) {
    return new AgentThread(this, role);
  }

  /**
   * Runs tasks in order, on a thread that starts with the first task. A task does not run if {@code
   * execute} throws. The JDK's executors would not do: their threads allocate in order to wait, so
   * a full heap can kill such a thread and strand its queue.
   */
  public Executor executor(String role) {
    return new TaskQueue(agentThread(role));
  }

  private static final class TaskQueue implements Executor, Agent {
    private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
    private final AgentThread thread;
    private boolean started;

    TaskQueue(AgentThread thread) {
      this.thread = thread;
    }

    @Override
    public synchronized void execute(Runnable task) {
      if (!started) {
        thread.start(this);
        started = true;
      }
      tasks.add(task);
      thread.wake();
    }

    @Override
    public long doWork() {
      Runnable task = tasks.poll();
      if (task == null) {
        return UNTIL_WOKEN;
      }
      task.run();
      return 0;
    }
  }
}
