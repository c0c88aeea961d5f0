package io.dogear.recovery.rank;

import io.dogear.recovery.control.Lease;
import io.dogear.recovery.control.ProcessId;
import io.dogear.store.disk.PrivateFiles;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/**
 * Halts a rank whose {@link Lease} has expired or whose parent has died, so that it never touches
 * the program's files after a successor has. Its thread does no I/O on the job directory, which may
 * hang.
 */
final class LeaseWatchdog {
  /** Looks like SIGHUP, so that a supervisor that is still there restarts the job. */
  private static final int HALTED = 129;

  private static final long TICK_NANOS = 100_000_000;

  private final RankArguments placement;
  private final Lease lease;
  private final AtomicLong renewals = new AtomicLong();

  LeaseWatchdog(RankArguments placement, Lease lease) {
    this.placement = placement;
    this.lease = lease;
  }

  void watch() {
    Thread.ofPlatform()
        .name("dogear-lease")
        .daemon()
        .uncaughtExceptionHandler((_, _) -> halt())
        .start(this::tick);
  }

  void renewed() {
    renewals.incrementAndGet();
  }

  static void halt() {
    Runtime.getRuntime().halt(HALTED);
  }

  private void tick() {
    Lease.Tracker tracker = lease.track(0);
    // The clock is the sum of the pauses, since a long garbage collection stops this thread too.
    for (long now = 0; !tracker.hasExpired(now); ) {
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
      LockSupport.parkNanos(TICK_NANOS);
      now += TICK_NANOS;
      tracker.observe(renewals.get(), now);
    }
    halt();
  }
}
