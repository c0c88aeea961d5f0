package io.dogear.messaging.call;

import static java.util.Objects.requireNonNull;

import io.dogear.base.thread.Agent;
import io.dogear.base.thread.AgentThread;
import io.dogear.base.thread.ServiceThreads;
import io.dogear.messaging.rma.Windows;

/**
 * Moves frames while the program computes, so that other ranks' accesses to this rank's windows
 * need no call of this rank. Its thread exists only once the rank has a window.
 *
 * <p>It works under the engine's lock, as a cut does. So a window's memory never changes while a
 * cut copies it. After a frame it looks again at once, since an origin often sends the next as soon
 * as it has its answer. Then it sleeps for a growing share of the time that it has been idle.
 */
final class WindowProgress implements Agent {
  private static final long SPIN_NANOS = 20_000;
  private static final long MIN_SLEEP_NANOS = 10_000;
  private static final long MAX_SLEEP_NANOS = 1_000_000;

  /** How long a full heap is left alone. Each try costs a full garbage collection. */
  private static final long NO_ROOM_NANOS = 1_000_000_000;

  /**
   * A program that has served its windows by itself for this many looks gets its fast lock back.
   */
  private static final int SELF_SERVED_LOOKS = 16;

  private final Rank rank;
  private final EngineLock lock;
  private final Windows windows;
  private long framesSeen;
  private int selfServedLooks;
  private long busyNanos = System.nanoTime();

  private WindowProgress(Rank rank, EngineLock lock) {
    this.rank = rank;
    this.lock = lock;
    this.windows = requireNonNull(Windows.of(rank.engine()));
  }

  static AgentThread start(ServiceThreads threads, Rank rank, EngineLock lock) {
    AgentThread thread = threads.agentThread("windows");
    thread.start(new WindowProgress(rank, lock));
    return thread;
  }

  @Override
  public long doWork() {
    if (rank.isClosed() || windows.isEmpty()) {
      lock.dismissHelper(EngineLock.WINDOWS);
      return UNTIL_WOKEN;
    } else if (framesSeen != windows.framesHandled()) {
      framesSeen = windows.framesHandled();
      if (++selfServedLooks >= SELF_SERVED_LOOKS) {
        selfServedLooks = 0;
        lock.dismissHelper(EngineLock.WINDOWS);
      }
      return MAX_SLEEP_NANOS;
    }
    selfServedLooks = 0;
    if (rank.waitingCall() != null) {
      return MAX_SLEEP_NANOS;
    } else if (!lock.isAdmitted(EngineLock.WINDOWS)) {
      lock.inviteHelper(EngineLock.WINDOWS);
    }
    long now = System.nanoTime();
    // The lock is not fair, so a stream of accesses would keep a waiting thread out.
    if (!lock.isAwaited() && lock.tryEnterAsHelper(EngineLock.WINDOWS)) {
      try {
        if (!rank.isClosed() && rank.engine().moveFrames() > 0) {
          framesSeen = windows.framesHandled();
          busyNanos = System.nanoTime();
          return 0;
        }
      } catch (OutOfMemoryError e) {
        // The frame stays in its channel until there is room, as it would without a window.
        return NO_ROOM_NANOS;
      } finally {
        lock.exit();
      }
      if (now - busyNanos < SPIN_NANOS) {
        return 0;
      }
    }
    return Math.clamp((now - busyNanos) >> 3, MIN_SLEEP_NANOS, MAX_SLEEP_NANOS);
  }
}
