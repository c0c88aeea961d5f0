package io.dogear.image.threads;

import static java.util.Objects.requireNonNull;

import io.dogear.image.jdk.threads.JdkThreads;
import io.dogear.image.stack.SavedStack;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** What Dogear keeps for one of the program's threads. */
final class ThreadControl {
  /** By thread id, since a subclass of Thread may have its own idea of equality. */
  private static final Map<Long, ThreadControl> ALL = new ConcurrentHashMap<>();

  private static volatile int sweepAtSize = 1024;

  /** Weak, since a thread that has ended may still refer to much memory. */
  private final WeakReference<Thread> thread;

  /** The stack that this thread was resumed from, if any. */
  volatile @Nullable SavedStack origin;

  /** The thread's state for as long as the thread stands still, which may outlast a safepoint. */
  volatile @Nullable StoppedThread stopped;

  /** Whether a safepoint has found the thread to be one of the program's. */
  volatile boolean isPrograms;

  /** Whether the thread is inside the safepoint's own code, where its polls must do nothing. */
  volatile boolean inHandler;

  /** Whether the thread is reading its stack, and since when. The first reads are slow. */
  volatile boolean reading;

  volatile long readingSinceNanos;

  /** Why the thread could not stop where it last tried. */
  volatile @Nullable String obstacle;

  /** The thread passes its polls until this time, since each try costs a walk of its stack. */
  long nextTryNanos = System.nanoTime();

  /** The stand-in that the thread waits in, which comes to the safepoint without a poll. */
  volatile @Nullable ResumableWait waitingIn;

  /** Set to have a stopped thread run on, and cleared once it has let go of a monitor. */
  volatile @Nullable List<Object> runsOnHolding;

  volatile long runsOnUntilNanos;

  /** The monitor that the stopped thread is asked to lend, and whether it is doing so. */
  volatile @Nullable Object askedToLend;

  volatile boolean lending;

  /** An interrupt that ended one of the safepoint's own waits, and must be given back. */
  volatile boolean swallowedInterrupt;

  /** Whether the program has called {@code unpark} since the thread's last {@code park}. */
  private final AtomicBoolean permit = new AtomicBoolean();

  /** Whether Dogear has unparked the thread, so that a return from {@code park} means nothing. */
  volatile boolean disturbed;

  private ThreadControl(Thread thread) {
    this.thread = new WeakReference<>(thread);
  }

  /** The thread, which the caller must keep reachable by other means. */
  Thread thread() {
    return requireNonNull(thread.get());
  }

  static ThreadControl ofCurrentThread() {
    return of(Thread.currentThread());
  }

  static ThreadControl of(Thread thread) {
    ThreadControl known = ALL.get(thread.threadId());
    if (known != null && known.thread.refersTo(thread)) {
      return known;
    }
    if (ALL.size() > sweepAtSize) {
      forgetEnded();
    }
    synchronized (ALL) {
      known = ALL.get(thread.threadId());
      if (known == null || !known.thread.refersTo(thread)) {
        known = new ThreadControl(thread);
        ALL.put(thread.threadId(), known);
      }
      return known;
    }
  }

  private static void forgetEnded() {
    ALL.values().removeIf(each -> each.thread.refersTo(null));
    sweepAtSize = 2 * ALL.size() + 64;
  }

  /** Ends any {@code park} of the thread, in a way that the program's own {@code park} hides. */
  void disturb() {
    disturbed = true;
    LockSupport.unpark(thread.get());
  }

  /** Notes that none of Dogear's unparks is on its way, unless a safepoint has just begun. */
  void endDisturbance() {
    disturbed = false;
    if (Safepoint.isRequested()) {
      disturbed = true;
    }
  }

  void givePermit() {
    permit.set(true);
  }

  boolean hasPermit() {
    return permit.get();
  }

  boolean takePermit() {
    return permit.getAndSet(false);
  }

  /** Waits on a monitor that the thread holds, and keeps any interrupt for later. */
  @SuppressWarnings("WaitNotInLoop") // Every caller loops.
  void waitOn(Object monitor, long millis) {
    try {
      monitor.wait(millis);
    } catch (InterruptedException e) {
      swallowedInterrupt = true;
    }
  }

  void restoreInterrupt() {
    if (swallowedInterrupt) {
      JdkThreads.interrupt(thread());
      swallowedInterrupt = false;
    }
  }

  /** Whether a stopped thread has an interrupt pending. No other thread of the program may run. */
  @SuppressWarnings("ThreadPriorityCheck")
  boolean hasInterrupt(boolean waitsOnMonitor) {
    boolean flagged = JdkThreads.isInterrupted(thread());
    // A wait clears the status before it throws. The thread then runs until it has noted that.
    while (waitsOnMonitor && !flagged && JdkThreads.stateOf(thread()) == Thread.State.RUNNABLE) {
      Thread.yield();
    }
    return flagged || swallowedInterrupt;
  }
}
