package io.dogear.image.threads;

import io.dogear.base.thread.DogearThread;
import io.dogear.image.jdk.hotspot.ObjectMonitors;
import io.dogear.image.jdk.threads.JdkThreads;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Keeps the thread that saves the program from waiting for ever for a stopped thread's monitor.
 *
 * <p>Saving calls synchronized methods of the JDK, such as those of an exception or a log handler,
 * and a stopped thread may own any of those monitors. While the saver is blocked, the owners lend
 * their monitors. No thread of the program can use a loan, since they all stand still.
 */
final class SaverWatchdog {
  private static final long LOOK_NANOS = 5_000_000;

  /** Has a stopped thread let go of a monitor for a moment, and returns once it has it again. */
  interface Lender {
    void lend(ThreadControl owner, Object monitor);
  }

  private final Thread saver = Thread.currentThread();
  private final List<StoppedThread> owners;
  private final Lender lender;
  private final ReentrantLock loan = new ReentrantLock();
  private volatile boolean closed;

  /** Watches the calling thread. Starts no thread if none of the others owns a monitor. */
  SaverWatchdog(List<StoppedThread> stopped, Lender lender) {
    this.owners =
        stopped.stream()
            .filter(each -> each.thread().threadId() != saver.threadId() && !each.owned().isEmpty())
            .toList();
    this.lender = lender;
    if (!owners.isEmpty()) {
      DogearThread.start("lend", this::watch);
    }
  }

  /** Returns once no monitor is on loan. Only then may the program's threads go on. */
  void close() {
    loan.lock();
    try {
      closed = true;
    } finally {
      loan.unlock();
    }
  }

  private void watch() {
    for (int blockedLooks = 0; !closed; LockSupport.parkNanos(LOOK_NANOS)) {
      blockedLooks = isSaverBlocked() ? blockedLooks + 1 : 0;
      if (blockedLooks > 1) {
        // The JVM does not tell which monitor the saver wants.
        for (StoppedThread owner : owners) {
          owner.owned().forEach(monitor -> lendIfWanted(owner, monitor));
        }
      }
    }
  }

  private void lendIfWanted(StoppedThread owner, Object monitor) {
    loan.lock();
    try {
      if (!closed && isSaverBlocked() && ObjectMonitors.mayBeContended(monitor)) {
        lender.lend(ThreadControl.of(owner.thread()), monitor);
      }
    } finally {
      loan.unlock();
    }
  }

  private boolean isSaverBlocked() {
    return JdkThreads.stateOf(saver) == Thread.State.BLOCKED;
  }
}
