package io.dogear.recovery.rank;

import io.dogear.recovery.control.PrivateFiles;
import io.dogear.recovery.control.ProcessId;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/**
 * Halts a rank that nobody supervises any more, so that it never touches the program's files after
 * a successor has. Its thread does no I/O on the job directory, which may hang.
 */
final class Lease {
  /** Looks like SIGHUP, so that a supervisor that is still there restarts the job. */
  private static final int HALTED = 129;

  private static final long TICK_MILLIS = 100;

  private final RankArguments placement;
  private final long allowedTicks;

  /** Ticks rather than time, since a long collection stops this thread too and is no failure. */
  private final AtomicLong ticksSinceRenewal = new AtomicLong();

  Lease(RankArguments placement, Duration length) {
    this.placement = placement;
    this.allowedTicks = length.toMillis() / TICK_MILLIS;
  }

  void watch() {
    Thread.ofPlatform()
        .name("dogear-lease")
        .daemon()
        .uncaughtExceptionHandler((_, _) -> halt())
        .start(this::tick);
  }

  void renewed() {
    ticksSinceRenewal.set(0);
  }

  static void halt() {
    Runtime.getRuntime().halt(HALTED);
  }

  private void tick() {
    while (ticksSinceRenewal.incrementAndGet() <= allowedTicks) {
      try {
        if (ProcessId.isOrphanOf(placement.parent())) {
          ProcessHandle.current().descendants().forEach(ProcessHandle::destroyForcibly);
          PrivateFiles.remove(placement.scratch());
          break;
        }
      } catch (OutOfMemoryError e) {
        // The program has used up the heap. It is the one to report that.
      }
      // An interrupt from the program would end each wait at once, and so use up the lease.
      boolean _ = Thread.interrupted();
      LockSupport.parkNanos(TICK_MILLIS * 1_000_000);
    }
    halt();
  }
}
