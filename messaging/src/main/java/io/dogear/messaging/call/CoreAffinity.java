package io.dogear.messaging.call;

import io.dogear.base.thread.DogearThread;
import io.dogear.messaging.transport.Transport;
import java.util.concurrent.locks.LockSupport;

/**
 * Keeps a rank off the cores of the others on its host. Left to the kernel, two ranks can take
 * turns on one core for seconds while another is idle.
 */
final class CoreAffinity {
  /** A job that is shorter than this is not worth the first call into the C library. */
  private static final long LINK_AFTER_NANOS = 30_000_000;

  private final Transport transport;

  /** Whether this rank is bound to one core of its own, so that it never has to move. */
  private final boolean ownsCore;

  private boolean linking;
  private boolean alone;
  private volatile boolean linked;

  CoreAffinity(Transport transport) {
    this.transport = transport;
    this.ownsCore =
        Runtime.getRuntime().availableProcessors() == 1 && !transport.isOversubscribed();
  }

  /** Whether no other rank is bound to this rank's core, or was on it at the last check. */
  boolean hasCoreToItself() {
    return alone || ownsCore;
  }

  /** At the start of a long wait: leaves a core that another rank is on. */
  void leaveSharedCore() {
    if (linked) {
      int core = SchedulerCalls.current();
      if (transport.isCoreTaken(core)) {
        SchedulerCalls.avoid(transport, 0);
        core = SchedulerCalls.current();
      }
      transport.announceCore(core);
      alone = !transport.isCoreTaken(core);
    } else {
      prepare();
    }
  }

  /** Gets ready in the background, once. */
  void prepare() {
    if (!linking && !ownsCore) {
      linking = true;
      DogearThread.start("link", new Linking());
    }
  }

  /** Sleeps, and wakes on no other rank's core. */
  void park(long nanos) {
    if (alone) {
      SchedulerCalls.avoid(transport, nanos);
    } else {
      LockSupport.parkNanos(nanos);
    }
  }

  /** The first call into the C library takes tens of milliseconds, so another thread makes it. */
  private final class Linking implements Runnable {
    @Override
    public void run() {
      LockSupport.parkNanos(LINK_AFTER_NANOS);
      int _ = SchedulerCalls.current();
      linked = true;
    }
  }
}
