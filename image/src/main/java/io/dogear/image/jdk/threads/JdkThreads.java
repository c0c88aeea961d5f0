package io.dogear.image.jdk.threads;

import static io.dogear.base.jdk.JdkInternals.UNSAFE;
import static java.util.Objects.requireNonNull;

import io.dogear.base.jdk.JdkInternals;
import io.dogear.image.jdk.hotspot.JdkMethods;
import java.lang.invoke.MethodHandle;
import org.jspecify.annotations.Nullable;

/** Does to threads what the JDK's API does not allow. */
public final class JdkThreads {
  static final String CONTAINERS = "jdk.internal.vm.ThreadContainers";
  static final String VIRTUAL_THREAD = "java.lang.VirtualThread";

  private static final ThreadGroup MAIN_GROUP = findMainGroup();

  private static final MethodHandle THREAD_STATE =
      JdkInternals.method(Thread.class, "threadState", 0);

  private JdkThreads() {}

  /** The group of the thread that runs {@code main}. */
  public static ThreadGroup mainGroup() {
    return MAIN_GROUP;
  }

  /** The group of virtual threads, which a thread factory keeps if such a thread has made it. */
  public static ThreadGroup virtualGroup() {
    return staticGroup("java.lang.Thread$Constants", "VTHREAD_GROUP");
  }

  /** The group of the common pool's workers. */
  public static ThreadGroup commonPoolGroup() {
    return staticGroup(
        "java.util.concurrent.ForkJoinWorkerThread$InnocuousForkJoinWorkerThread",
        "innocuousThreadGroup");
  }

  private static ThreadGroup staticGroup(String className, String field) {
    Class<?> holder = JdkInternals.type(className);
    UNSAFE.ensureClassInitialized(holder);
    return JdkInternals.get(holder, field, ThreadGroup.class);
  }

  private static ThreadGroup findMainGroup() {
    ThreadGroup root = Thread.currentThread().getThreadGroup();
    while (root.getParent() != null) {
      root = root.getParent();
    }
    // The JVM makes the main group first, and its parent holds it strongly.
    return JdkInternals.get(root, "groups", ThreadGroup[].class)[0];
  }

  /** The monitor on which a {@code Timer}'s thread waits, or null for any other thread. */
  public static @Nullable Object timerMonitor(Thread thread) {
    return thread.getClass().getName().equals("java.util.TimerThread")
        ? JdkInternals.get(thread, "queue")
        : null;
  }

  /** Sets a thread's interrupt status, without running any override of {@code interrupt}. */
  public static void interrupt(Thread thread) {
    if (thread.isVirtual()) {
      thread.interrupt();
    } else {
      JdkInternals.set(thread, "interrupted", true);
      JdkMethods.call(Thread.class, "interrupt0", thread);
    }
  }

  /** Reads a thread's interrupt status, without running any override of {@code isInterrupted}. */
  public static boolean isInterrupted(Thread thread) {
    return UNSAFE.getBooleanVolatile(thread, UNSAFE.objectFieldOffset(Thread.class, "interrupted"));
  }

  /** A thread's state, without running any override of {@code getState}. */
  public static Thread.State stateOf(Thread thread) {
    return (Thread.State) requireNonNull(JdkInternals.call(THREAD_STATE, thread));
  }

  /** Lets a checked exception leave a thread's {@code run}, as it may have in the saved JVM. */
  public static AssertionError rethrow(Throwable thrown) {
    return JdkInternals.rethrow(thrown);
  }

  /** Has the calling thread end without a word if an exception leaves its {@code run}. */
  public static void ignoreUncaughtException() {
    Thread.UncaughtExceptionHandler silent = (_, _) -> {};
    JdkInternals.set(Thread.currentThread(), "uncaughtExceptionHandler", silent);
  }
}
