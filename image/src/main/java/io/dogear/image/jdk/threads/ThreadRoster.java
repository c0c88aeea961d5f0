package io.dogear.image.jdk.threads;

import static java.util.Objects.requireNonNull;

import io.dogear.base.jdk.JdkInternals;
import io.dogear.base.thread.DogearThread;
import io.dogear.image.jdk.hotspot.JdkMethods;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import jdk.internal.access.SharedSecrets;

/** Tells the program's threads from the JVM's and Dogear's. */
public final class ThreadRoster {
  private static final String DELAY_SCHEDULER = "java.util.concurrent.DelayScheduler";

  /** The groups that threads inherit from the common pool's workers and from virtual threads. */
  private static final Set<String> INHERITED_GROUPS =
      Set.of("InnocuousForkJoinWorkerThreadGroup", "VirtualThreads");

  private final Thread main = Thread.currentThread();

  /** The threads that were there before the program, such as those of Java agents. */
  private final List<Thread> earlier = new ArrayList<>();

  /** For a program that is about to start on the calling thread. */
  public ThreadRoster() {
    earlier.addAll(platformThreads());
    earlier.remove(main);
  }

  /** The thread that runs, or has run, {@code main}. */
  public Thread main() {
    return main;
  }

  /** Whether this is that thread. */
  @SuppressWarnings("ReferenceEquality")
  public boolean isMain(Thread thread) {
    return thread == main;
  }

  /** The platform threads that are alive, without the cost of their stacks. */
  public static List<Thread> platformThreads() {
    return List.of(SharedSecrets.getJavaLangAccess().getAllThreads());
  }

  /** The live threads that the program has started, itself or through the JDK's pools. */
  public List<Thread> list() {
    List<Thread> threads = new ArrayList<>();
    for (Thread thread : platformThreads()) {
      if (contains(thread)) {
        threads.add(thread);
      }
    }
    if (JdkInternals.initialisedType(JdkThreads.VIRTUAL_THREAD) != null) {
      threadsIn(requireNonNull(JdkMethods.callStatic(JdkThreads.CONTAINERS, "root")))
          .filter(thread -> thread.isVirtual() && thread.isAlive())
          .forEach(threads::add);
    }
    return threads;
  }

  /**
   * Whether a started thread has ended. A platform thread leaves the {@link #list} a moment before
   * its state shows that, or much earlier if another thread owns its monitor.
   */
  @SuppressWarnings("ReferenceEquality")
  static boolean hasEnded(Thread thread) {
    return JdkThreads.stateOf(thread) == Thread.State.TERMINATED
        || (!thread.isVirtual() && platformThreads().stream().noneMatch(each -> each == thread));
  }

  /** Whether a live thread is one of the {@link #list}. */
  public boolean contains(Thread thread) {
    ThreadGroup group = thread.getThreadGroup();
    Object task = ThreadFields.task(thread);
    String type = thread.getClass().getName();
    if (group == null
        || isEarlier(thread)
        || thread instanceof DogearThread
        || type.equals("jdk.internal.misc.CarrierThread")) {
      return false;
    } else if (type.equals(DELAY_SCHEDULER)) {
      return !timesVirtualThreads(thread);
    } else if (task != null && task.getClass().getName().equals("jdk.internal.ref.CleanerImpl")) {
      return false;
    }
    return (isProgramsGroup(group) && !thread.getName().equals("DestroyJavaVM"))
        || JdkInternals.isPrograms(thread)
        || JdkInternals.isPrograms(task);
  }

  /** Whether the program's threads get into this group, which a checkpoint can then name. */
  static boolean isProgramsGroup(ThreadGroup group) {
    return JdkThreads.mainGroup().parentOf(group) || INHERITED_GROUPS.contains(group.getName());
  }

  /** Whether a thread was there before the program. */
  @SuppressWarnings("ReferenceEquality")
  public boolean isEarlier(Thread thread) {
    // A set would give these threads identity hashes, which a restore may have to set.
    return earlier.stream().anyMatch(each -> each == thread);
  }

  private static boolean timesVirtualThreads(Thread scheduler) {
    Class<?> virtual = JdkInternals.initialisedType(JdkThreads.VIRTUAL_THREAD);
    return virtual != null
        && scheduler.equals(
            JdkInternals.get(
                JdkInternals.get(virtual, "DEFAULT_SCHEDULER", Object.class), "delayScheduler"));
  }

  private static Stream<Thread> threadsIn(Object container) {
    return Stream.concat(
        listed(container, "threads").map(Thread.class::cast),
        listed(container, "children").flatMap(ThreadRoster::threadsIn));
  }

  private static Stream<?> listed(Object container, String what) {
    return (Stream<?>)
        requireNonNull(
            JdkMethods.call(JdkInternals.type("jdk.internal.vm.ThreadContainer"), what, container));
  }
}
