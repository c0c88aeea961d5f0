package io.dogear.image.threads;

import io.dogear.base.failure.RetryAfterWaitException;
import io.dogear.files.tracking.ChildProcesses;
import io.dogear.image.jdk.hotspot.PollHooks;
import io.dogear.image.jdk.threads.JdkThreads;
import java.util.concurrent.locks.LockSupport;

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

  /** The last checkpoint that has waited for a child, and since when. Only a cut uses these. */
  private static long waitingCheckpoint = -1;

  private static long waitingSinceNanos;

  private ChildGate() {}

  /**
   * Puts a checkpoint off if the program has children that will end soon. A checkpoint that has
   * waited keeps the gate closed through its further tries.
   *
   * @param closes whether to hold back further children meanwhile
   */
  public static void awaitChildren(ChildProcesses children, long checkpoint, boolean closes) {
    String child = children.worthWaitingFor();
    long now = System.nanoTime();
    if (child != null && checkpoint != waitingCheckpoint) {
      waitingCheckpoint = checkpoint;
      waitingSinceNanos = now;
    }
    if (closes && checkpoint == waitingCheckpoint) {
      PollHooks.armChildPolls(() -> pass(children));
      closedUntilNanos = now + CLOSED_NANOS;
    }
    // Children that the gate does not hold may follow each other for ever.
    if (child != null && now - waitingSinceNanos < children.longestWaitNanos()) {
      throw new RetryAfterWaitException(child);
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
