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
import java.util.Set;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Saves and restores the objects behind the program's threads: threads, thread locals and pools.
 */
public final class ThreadSavers {
  private static final long POLL_NANOS = 1_000_000;

  private final ThreadRoster roster;
  private final Set<Thread> stopped = Collections.newSetFromMap(new IdentityHashMap<>());
  private final IdentityHashMap<Thread, Long> restoredIds = new IdentityHashMap<>();
  private final IdentityHashMap<Thread, Object> restoredContainers = new IdentityHashMap<>();
  private final List<Runnable> starts = new ArrayList<>();
  private final Cleanups cleanups = new Cleanups();

  /** For the threads on this roster. */
  public ThreadSavers(ThreadRoster roster) {
    this.roster = roster;
  }

  /** The clean-ups that {@link #begin} has found, none of which runs until {@link #end}. */
  public Cleanups cleanups() {
    return cleanups;
  }

  /**
   * Begins a capture in which these threads stand still. It waits for the JVM's own threads to
   * finish any code of the program's, such as a {@code Cleaner} action.
   *
   * @throws RetryAtNextCallException if one of those threads is still busy after this time
   */
  public void begin(List<Thread> threads, long patienceNanos) {
    stopped.addAll(threads);
    TaskScopes.requireSettled(threads);
    awaitJvmThreads(patienceNanos);
    if (patienceNanos > 0 && !cleanups.isEmpty()) {
      // An object that awaits its clean-up is saved, so garbage among those could decline.
      cleanups.forget();
      System.gc();
      awaitJvmThreads(patienceNanos);
    }
  }

  private void awaitJvmThreads(long patienceNanos) {
    long start = System.nanoTime();
    for (String busy; (busy = busyJvmThread()) != null; ) {
      if (System.nanoTime() - start >= patienceNanos) {
        throw new RetryAtNextCallException(busy);
      }
      LockSupport.parkNanos(POLL_NANOS);
    }
  }

  private @Nullable String busyJvmThread() {
    List<Thread> threads = ThreadRoster.platformThreads();
    // A clean-up that starts after this survey has missed it shows in the stacks, which come later.
    String due = cleanups.survey(threads);
    for (Thread thread : due == null ? threads : List.<Thread>of()) {
      if (!stopped.contains(thread)
          && !(thread instanceof DogearThread)
          && !(thread instanceof ForkJoinWorkerThread)) {
        StackTraceElement[] stack = thread.getStackTrace();
        if (Cleanups.isRunningOne(thread, stack)) {
          return "thread '" + thread.getName() + "' is running a clean-up";
        }
        for (StackTraceElement frame : stack) {
          if (frame.getModuleName() == null && !"app".equals(frame.getClassLoaderName())) {
            return "the JVM's thread '" + thread.getName() + "' is busy in " + frame;
          }
        }
      }
    }
    return due;
  }

  /** Ends a capture, so that the threads and their pools can be garbage collected. */
  public void end() {
    stopped.clear();
    cleanups.forget();
  }

  /** The adapters for one checkpoint or restore. */
  public List<Adapter> adapters() {
    List<Adapter> adapters = new ArrayList<>(PoolAdapters.all());
    adapters.add(new ThreadAdapter(this));
    adapters.add(new ThreadLocalAdapter(stopped));
    adapters.add(new ThreadGroupAdapter());
    adapters.add(new EndedProcessAdapter());
    adapters.add(new CleanerAdapter(starts));
    adapters.addAll(IdlePoolReaders.all(starts));
    return adapters;
  }

  boolean isStopped(Thread thread) {
    return stopped.contains(thread);
  }

  boolean isMain(Thread thread) {
    return roster.isMain(thread);
  }

  void restoredId(Thread thread, long id) {
    restoredIds.put(thread, id);
    ThreadIds.reserveRestored(id);
  }

  void restoredContainer(Thread thread, Object container) {
    restoredContainers.put(thread, container);
  }

  /** Starts the threads that have no saved stack, such as those of the program's cleaners. */
  public void restartServices() {
    starts.forEach(Runnable::run);
    starts.clear();
    cleanups.registerRestored();
  }

  /**
   * Starts a restored thread, with no interrupt pending. A virtual thread runs the task. A platform
   * thread runs its own {@code run}, where the first poll must catch it.
   *
   * @param stackBytes the stack that the thread's frames need, or 0 if any stack will do
   */
  public void start(Thread thread, Runnable virtualTask, long stackBytes) {
    JdkInternals.set(thread, "interrupted", false);
    long asked = thread.isVirtual() ? 0 : ThreadFields.stackBytes(thread);
    if (thread.isVirtual()) {
      ThreadFields.setTask(thread, virtualTask);
    } else if (stackBytes > 0) {
      JdkInternals.set(ThreadFields.holder(thread), "stackSize", asked + stackBytes);
    }
    Object container = restoredContainers.remove(thread);
    // None of these runs an override of start().
    if (container != null && !TaskScopes.isScope(container)) {
      JdkMethods.call(Thread.class, "start", thread, container);
    } else if (thread.isVirtual()) {
      thread.start();
    } else {
      JdkMethods.call(Thread.class, "start0", thread);
    }
    if (container != null && TaskScopes.isScope(container)) {
      TaskScopes.rejoin(thread, container);
    }
    Long id = restoredIds.remove(thread);
    if (id != null) {
      JdkInternals.set(ThreadFields.holder(thread), "stackSize", asked);
      ThreadIds.restore(thread, id);
    }
  }
}
