package io.dogear.image.jdk.threads;

import io.dogear.base.jdk.JdkInternals;
import io.dogear.base.jdk.JvmThreads;
import java.util.Set;
import java.util.concurrent.DelayQueue;
import java.util.concurrent.ForkJoinWorkerThread;
import org.jspecify.annotations.Nullable;

/** Recognises the JDK's threads that never wake a waiting program by themselves. */
public final class JdkServiceThreads {
  private static final Set<String> NAMES =
      Set.of("Attach Listener", "VirtualThread-unblocker", "VirtualThread-unparker");

  /** The bit of {@code ForkJoinPool.WorkQueue.phase} that marks a worker with no task. */
  private static final int FORK_JOIN_IDLE = 1 << 16;

  private JdkServiceThreads() {}

  /** Whether a thread that is not the program's only serves the JVM, a tool or a cleaner. */
  public static boolean servesTheJvm(Thread thread) {
    Object task = ThreadFields.task(thread);
    return JvmThreads.awaitsExit(thread)
        || NAMES.contains(thread.getName())
        || thread.getName().startsWith("JFR ")
        || thread.getClass().getName().equals("java.util.concurrent.DelayScheduler")
        || (task != null && task.getClass().getName().equals("jdk.internal.ref.CleanerImpl"));
  }

  /**
   * Whether a thread is a pool's worker that waits for a task. If that wait has a time-out, the
   * time-out only ends the thread. A worker that waits for a delayed task to fall due does not
   * count.
   */
  public static boolean isIdleWorker(Thread thread) {
    if (thread instanceof ForkJoinWorkerThread) {
      Object queue = JdkInternals.get(thread, "workQueue", Object.class);
      return (JdkInternals.get(queue, "phase", Integer.class) & FORK_JOIN_IDLE) != 0;
    }
    Object worker = poolWorkerOf(thread);
    if (worker == null) {
      return false;
    }
    Object pool = JdkInternals.get(worker, "this$0", Object.class);
    Class<?> queue = JdkInternals.get(pool, "workQueue", Object.class).getClass();
    boolean delaysTasks =
        !JdkInternals.isJdks(queue)
            || queue == DelayQueue.class
            || queue.getName().endsWith("$DelayedWorkQueue");
    // A worker holds its own lock while it runs a task.
    return JdkInternals.get(worker, "state", Integer.class) == 0
        && (!delaysTasks || JdkThreads.stateOf(thread) == Thread.State.WAITING);
  }

  /** The task of a live platform thread of a {@code ThreadPoolExecutor}, or else null. */
  static @Nullable Object poolWorkerOf(Thread thread) {
    Object task = thread.isVirtual() || !thread.isAlive() ? null : ThreadFields.task(thread);
    return task != null
            && task.getClass().getName().equals("java.util.concurrent.ThreadPoolExecutor$Worker")
        ? task
        : null;
  }

  /** Whether the program may have a handler for a signal, which could wake any of its threads. */
  public static boolean mayHandleSignals() {
    return JdkInternals.initialisedType("sun.misc.Signal") != null;
  }
}
