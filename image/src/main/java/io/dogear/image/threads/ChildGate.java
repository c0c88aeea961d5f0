package io.dogear.image.threads;

import io.dogear.base.failure.RetryAfterWaitException;
import io.dogear.files.tracking.ChildProcesses;
import io.dogear.image.jdk.hotspot.PollHooks;
import io.dogear.image.jdk.threads.JdkThreads;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Holds the threads that are about to start a child process, while a checkpoint waits for the
 * running children to end. Otherwise several threads that each run one child after another might
 * never leave a moment without a child. All other threads run on meanwhile.
 *
 * <p>A held thread stands at a poll, where it can be saved. A thread whose own child is running is
 * not held, since that child may need the next one, as in a pipeline.
 */
public final class ChildGate {
  /** The gate opens by itself unless the checkpoint is tried again within this time. */
  private static final long CLOSED_NANOS = 1_000_000_000;

  private static final long LOOK_NANOS = 2_000_000;

  private static volatile long closedUntilNanos = System.nanoTime();

  private static volatile @Nullable ChildProcesses guarded;

  private ChildGate() {}

  /**
   * Puts a checkpoint off if the program has children that will end soon.
   *
   * @param closes whether to hold back further children meanwhile
   */
  public static void awaitChildren(ChildProcesses children, boolean closes) {
    if (closes && !children.equals(guarded)) {
      // Even an open gate keeps a thread from starting a child while the others are stopping.
      guarded = children;
      PollHooks.armChildPolls(() -> pass(children));
    }
    String child = children.worthWaitingFor();
    if (child != null) {
      closedUntilNanos = System.nanoTime() + (closes ? CLOSED_NANOS : 0);
      throw new RetryAfterWaitException(child, children.longestWaitNanos());
    }
  }

  /** Lets the held threads go on. */
  public static void open() {
    closedUntilNanos = System.nanoTime();
  }

  private static void pass(ChildProcesses children) {
    Safepoint.poll();
    boolean parked = false;
    while (closedUntilNanos - System.nanoTime() > 0
        && !children.hasOwnRunning()
        && !JdkThreads.isInterrupted(Thread.currentThread())) {
      LockSupport.parkNanos(LOOK_NANOS);
      Safepoint.poll();
      parked = true;
    }
    if (parked) {
      // Parking may have used up a permit that was the program's.
      ThreadControl.ofCurrentThread().disturb();
    }
  }
}
