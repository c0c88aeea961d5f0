package io.dogear.image.threads;

import io.dogear.base.jdk.JvmThreads;
import io.dogear.base.thread.DogearThread;
import io.dogear.image.jdk.threads.JdkServiceThreads;
import io.dogear.image.jdk.threads.JdkThreads;
import io.dogear.image.jdk.threads.ThreadRoster;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finds out whether every thread of this JVM waits, with no time-out, for another thread or for a
 * message. In doubt, the answer is no. One thread uses a survey, again and again.
 *
 * <p>One look proves nothing, because a thread that has just been woken still seems to wait. So
 * each look gives a list of marks, which changes if any thread has run since the look before.
 */
public final class WaitSurvey {
  /** Virtual threads that only poll in a wait use less than one part in this many of a core. */
  private static final int POLLING_SHARE = 10;

  /**
   * A thread that waits outside MPI.
   *
   * @param waitsFor words that continue "it waits for", if that is known
   */
  public record Waiter(
      Thread thread, ThreadPosition position, @Nullable String waitsFor, boolean isIdleWorker) {}

  /** One look at a JVM in which all threads wait. */
  public record Result(List<Waiter> waiters, List<Object> marks) {}

  private final ThreadRoster roster;
  private long carrierCpuNanos;
  private long carriersSeenNanos = System.nanoTime();
  private long carrierBursts;

  public WaitSurvey(ThreadRoster roster) {
    this.roster = roster;
  }

  /**
   * Looks at all threads.
   *
   * @param inCalls the ids of the threads that are known to wait for a message
   * @return null if some thread may go on by itself
   */
  public @Nullable Result look(Set<Long> inCalls) {
    List<Thread> carriers = new ArrayList<>();
    Map<Long, Thread> all = new HashMap<>();
    for (Thread thread : ThreadRoster.platformThreads()) {
      if (JvmThreads.isCarrier(thread)) {
        carriers.add(thread);
      } else if (matters(thread)) {
        if (!inCalls.contains(thread.threadId()) && !mayWaitForGood(thread)) {
          return null;
        }
        all.put(thread.threadId(), thread);
      }
    }
    if (!carriers.isEmpty() || all.size() > inCalls.size()) {
      // A program that is computing has returned above, and never pays for these classes.
      if (!threadBean().isThreadCpuTimeEnabled() || areBusy(carriers)) {
        return null;
      }
    }
    roster.list().forEach(thread -> all.put(thread.threadId(), thread));
    return Safepoint.isRequested() ? null : examine(all, inCalls);
  }

  /** The JDK's own threads count too: one of them may wait for a child process or a socket. */
  private boolean matters(Thread thread) {
    return roster.contains(thread)
        || !(roster.isEarlier(thread)
            || DogearThread.isInGroup(thread)
            || JdkServiceThreads.servesTheJvm(thread));
  }

  private static boolean mayWaitForGood(Thread thread) {
    Thread.State state = JdkThreads.stateOf(thread);
    ResumableWait wait = ThreadControl.of(thread).waitingIn;
    if (state == Thread.State.BLOCKED) {
      return true;
    } else if (wait != null && wait.remainingNanos() != ResumableWait.FOREVER) {
      return false;
    }
    // Dogear's join wakes up now and then.
    return state == Thread.State.WAITING
        || wait instanceof ResumableWait.Join
        || (state == Thread.State.TIMED_WAITING && JdkServiceThreads.isIdleWorker(thread));
  }

  /** A virtual thread has no CPU time of its own, so its carriers' time stands for it. */
  private boolean areBusy(List<Thread> carriers) {
    long now = System.nanoTime();
    long cpu = carriers.stream().mapToLong(WaitSurvey::cpuNanos).sum();
    boolean busy = cpu - carrierCpuNanos > (now - carriersSeenNanos) / POLLING_SHARE;
    carrierCpuNanos = cpu;
    carriersSeenNanos = now;
    carrierBursts += busy ? 1 : 0;
    return busy;
  }

  private @Nullable Result examine(Map<Long, Thread> all, Set<Long> inCalls) {
    List<Waiter> waiters = new ArrayList<>();
    List<Object> marks = new ArrayList<>(List.of(carrierBursts));
    boolean keepsJvmAlive = false;
    for (long id : all.keySet().stream().sorted().toList()) {
      Thread thread = all.getOrDefault(id, Thread.currentThread());
      if (!inCalls.contains(id)) {
        Waiter waiter = mayWaitForGood(thread) ? waiter(thread, all) : null;
        if (waiter == null) {
          return null;
        }
        waiters.add(waiter);
        marks.add(id);
        marks.add(mark(thread));
      }
      keepsJvmAlive |= !thread.isDaemon() && (inCalls.contains(id) || !expires(thread));
    }
    // If the last idle worker's time-out ends the JVM, the program is merely slow to finish.
    boolean waitsForSignal =
        JdkServiceThreads.mayHandleSignals() && !waiters.stream().allMatch(Waiter::isIdleWorker);
    return keepsJvmAlive && !waitsForSignal ? new Result(waiters, marks) : null;
  }

  private static boolean expires(Thread thread) {
    return JdkThreads.stateOf(thread) == Thread.State.TIMED_WAITING
        && JdkServiceThreads.isIdleWorker(thread);
  }

  private static @Nullable Waiter waiter(Thread thread, Map<Long, Thread> all) {
    ThreadPosition position = new ThreadPosition(thread);
    if (ThreadControl.of(thread).waitingIn instanceof ResumableWait.Join join) {
      Thread target = join.target();
      return all.containsKey(target.threadId()) && !expires(target)
          ? new Waiter(thread, position, "thread '" + target.getName() + "' to end", false)
          : null;
    }
    ThreadInfo info = thread.isVirtual() ? null : threadBean().getThreadInfo(thread.threadId());
    Thread owner = info == null ? null : all.get(info.getLockOwnerId());
    // One of Dogear's threads may hold a monitor for as long as a disk takes.
    boolean forGood =
        JdkThreads.stateOf(thread) == Thread.State.BLOCKED
            ? owner != null || position.isInProgram()
            : position.waitsForAnotherThread();
    if (!forGood) {
      return null;
    } else if (owner != null) {
      return new Waiter(
          thread, position, "a lock that thread '" + owner.getName() + "' holds", false);
    }
    boolean idle =
        position.location() == null
            && (JdkServiceThreads.isIdleWorker(thread) || JdkThreads.timerMonitor(thread) != null);
    return new Waiter(thread, position, idle ? "a task" : null, idle);
  }

  private static Object mark(Thread thread) {
    return ThreadControl.of(thread).waitingIn instanceof ResumableWait.Join join
        ? join
        : (Object) cpuNanos(thread);
  }

  private static long cpuNanos(Thread thread) {
    return thread.isVirtual() ? 0 : threadBean().getThreadCpuTime(thread.threadId());
  }

  private static ThreadMXBean threadBean() {
    return ManagementFactory.getThreadMXBean();
  }
}
