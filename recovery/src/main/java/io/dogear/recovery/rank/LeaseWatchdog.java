package io.dogear.recovery.rank;

import io.dogear.base.thread.Agent;
import io.dogear.recovery.control.Lease;
import io.dogear.recovery.control.ProcessId;
import io.dogear.store.disk.PrivateFiles;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Halts a rank whose {@link Lease} has expired or whose parent has died, so that the rank never
 * touches the program's files after a successor has. The watchdog does no I/O on the job directory,
 * which may hang.
 */
final class LeaseWatchdog implements Agent {
  /** Looks like SIGHUP, so that a supervisor that is still there restarts the job. */
  private static final int HALTED = 129;

  private static final long TICK_NANOS = 100_000_000;

  private final RankArguments arguments;
  private final long leaseNanos;
  private final AtomicLong renewedNanos = new AtomicLong();

  /** The sum of the pauses, since a long garbage collection stops this thread too. */
  private volatile long nowNanos = -TICK_NANOS;

  LeaseWatchdog(RankArguments arguments, Lease lease) {
    this.arguments = arguments;
    this.leaseNanos = lease.length().toNanos();
  }

  /** Notes that the rank still had its lease this long ago. One thread calls at a time. */
  void renewed(long agoNanos) {
    renewedNanos.set(Math.max(renewedNanos.get(), nowNanos - agoNanos));
  }

  static void halt() {
    Runtime.getRuntime().halt(HALTED);
  }

  @Override
  public long doWork() {
    long now = nowNanos + TICK_NANOS;
    nowNanos = now;
    if (now - renewedNanos.get() >= leaseNanos) {
      halt();
    } else if (ProcessId.isOrphanOf(arguments.parent())) {
      try {
        ProcessHandle.current().descendants().forEach(ProcessHandle::destroyForcibly);
        PrivateFiles.remove(arguments.scratch());
      } finally {
        halt();
      }
    }
    return TICK_NANOS;
  }
}
