package io.dogear.image.jdk.threads;

import io.dogear.base.failure.RetryAtNextCallException;
import io.dogear.base.jdk.JdkInternals;
import io.dogear.base.thread.DogearThread;
import io.dogear.image.adapter.Adapter;
import io.dogear.image.jdk.hotspot.JdkMethods;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The program's threads other than its main one, all of which wait for work in a standard pool.
 *
 * <p>Such a thread has nothing on its stack but the pool's loop, so starting it again from the top
 * is the same as resuming it.
 */
public final class IdleThreads {
  private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(1);
  static final String CONTAINERS = "jdk.internal.vm.ThreadContainers";
  private static final String WORKER = "java.util.concurrent.ThreadPoolExecutor$Worker";
  private static final String ADVICE =
      "let it end before the next MPI call, or run its work in an executor that is idle by then";

  /** The waiting threads of thread pool executors, each with its pool. */
  private final IdentityHashMap<Thread, ThreadPoolExecutor> workers = new IdentityHashMap<>();

  /** The waiting threads of all pools, but for those that keep nothing between tasks. */
  private final Set<Thread> idle = Collections.newSetFromMap(new IdentityHashMap<>());

  private final List<Runnable> starts = new ArrayList<>();
  private final Cleanups cleanups = new Cleanups();

  /** The clean-ups that {@link #await} has found, none of which runs until {@link #forget}. */
  public Cleanups cleanups() {
    return cleanups;
  }

  /**
   * Waits for all threads to be idle. A thread that has just returned its result needs a moment.
   *
   * @throws RetryAtNextCallException if a thread is still busy after this time
   */
  public void await(long patienceNanos) {
    awaitRest(patienceNanos);
    if (patienceNanos > 0 && !cleanups.isEmpty()) {
      // An object that awaits its clean-up is saved, so garbage among them could decline the
      // checkpoint.
      forget();
      System.gc();
      awaitRest(patienceNanos);
    }
  }

  private void awaitRest(long patienceNanos) {
    long start = System.nanoTime();
    for (String busy; (busy = survey()) != null; ) {
      if (System.nanoTime() - start >= patienceNanos) {
        throw new RetryAtNextCallException(busy + "; " + ADVICE);
      }
      LockSupport.parkNanos(POLL_NANOS);
    }
  }

  /**
   * Notes every idle thread. Says what one of the others is doing, or returns null if none is busy.
   */
  private @Nullable String survey() {
    forget();
    // A clean-up that starts after this survey has missed it shows in the stacks, which come later.
    String due = cleanups.survey(ThreadAdapter.platformThreads());
    if (due != null) {
      return due;
    }
    for (Map.Entry<Thread, StackTraceElement[]> entry : Thread.getAllStackTraces().entrySet()) {
      Thread thread = entry.getKey();
      String doing = thread.equals(Thread.currentThread()) ? null : doing(thread, entry.getValue());
      if (doing != null) {
        return "thread '" + thread.getName() + "' " + doing;
      }
    }
    if (!JdkInternals.isInitialised(JdkInternals.type("java.lang.VirtualThread"))) {
      return null;
    }
    return threadsIn(Objects.requireNonNull(JdkMethods.callStatic(CONTAINERS, "root")))
        .filter(Thread::isVirtual)
        .map(thread -> "virtual thread " + thread + " is running")
        .findAny()
        .orElse(null);
  }

  private static Stream<Thread> threadsIn(Object container) {
    return Stream.concat(
        listed(container, "threads").map(Thread.class::cast),
        listed(container, "children").flatMap(IdleThreads::threadsIn));
  }

  private static Stream<?> listed(Object container, String what) {
    Class<?> type = JdkInternals.type("jdk.internal.vm.ThreadContainer");
    return (Stream<?>) Objects.requireNonNull(JdkMethods.call(type, what, container));
  }

  /** What keeps a thread busy, or null if it is idle or is not the program's. */
  private @Nullable String doing(Thread thread, StackTraceElement[] stack) {
    boolean dogears = thread instanceof DogearThread;
    boolean waitsForTask = false;
    for (StackTraceElement frame : stack) {
      if (frame.getModuleName() != null) {
        waitsForTask |= frame.getMethodName().equals("getTask");
      } else if ("app".equals(frame.getClassLoaderName())) {
        dogears = true;
      } else {
        return "is busy in " + frame;
      }
    }
    if (dogears) {
      return null;
    }
    if (Cleanups.isRunningOne(thread, stack)) {
      return "is running a clean-up";
    }
    if (thread instanceof ForkJoinWorkerThread worker) {
      if (ForkJoinWorkers.keepsState(worker)) {
        idle.add(worker);
      }
      return ForkJoinAdapter.isIdle(worker.getPool()) ? null : "belongs to a pool that has tasks";
    }
    if (thread.getClass().getName().equals("java.util.concurrent.DelayScheduler")) {
      boolean common = thread.getName().startsWith("ForkJoinPool.commonPool");
      return common && !ForkJoinAdapter.isIdle(ForkJoinPool.commonPool())
          ? "has delayed tasks"
          : null;
    }
    if (isJvms(thread, stack)) {
      return null;
    }
    Object task = ThreadFields.task(thread);
    if (task != null && task.getClass().getName().equals(WORKER)) {
      ThreadPoolExecutor pool = JdkInternals.get(task, "this$0", ThreadPoolExecutor.class);
      workers.put(thread, pool);
      idle.add(thread);
      boolean parked = stack.length > 0 && stack[0].getMethodName().equals("park");
      return waitsForTask && parked && ExecutorAdapter.isIdle(pool)
          ? null
          : "belongs to an executor that has tasks";
    }
    return "is busy" + (stack.length == 0 ? "" : " in " + stack[stack.length - 1]);
  }

  private static boolean isJvms(Thread thread, StackTraceElement[] stack) {
    ThreadGroup group = thread.getThreadGroup();
    return group == null
        || !ThreadAdapter.mainGroup().parentOf(group)
        || thread.getName().equals("DestroyJavaVM")
        || Stream.of(stack)
            .anyMatch(frame -> frame.getClassName().equals("jdk.internal.ref.CleanerImpl"));
  }

  /** The adapters for threads, thread locals and pools, for one checkpoint or restore. */
  public List<Adapter> adapters() {
    Set<Object> queues = Collections.newSetFromMap(new IdentityHashMap<>());
    workers.values().forEach(pool -> queues.add(JdkInternals.get(pool, "workQueue", Object.class)));
    return List.of(
        new ThreadAdapter(idle, starts),
        new ThreadLocalAdapter(idle),
        new ExecutorAdapter(workers, starts),
        new WorkQueueAdapter(queues),
        new ForkJoinAdapter(idle),
        new ThreadGroupAdapter(),
        new CleanerAdapter(starts),
        new ExecutorPartsAdapter());
  }

  /** Lets go of the threads after a checkpoint, so that their pools can be collected. */
  public void forget() {
    workers.clear();
    idle.clear();
    cleanups.forget();
  }

  /** Starts the threads of the pools that have been restored. */
  public void restart() {
    starts.forEach(Runnable::run);
    starts.clear();
    cleanups.registerRestored();
  }
}
