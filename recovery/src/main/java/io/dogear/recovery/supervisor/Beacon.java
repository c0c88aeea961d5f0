package io.dogear.recovery.supervisor;

import io.dogear.ckpt.store.Epoch;
import io.dogear.recovery.control.JobFiles;
import io.dogear.recovery.control.Slot;
import io.dogear.recovery.control.Status;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the job's {@link Status} up to date. It has a thread of its own, so that a slow commit or
 * rollback does not look like death.
 */
final class Beacon implements AutoCloseable {
  private static final int BASE_BYTES = 32 << 10;
  private static final int BYTES_PER_RANK = 256;

  private final Slot slot;
  private final int bytes;
  private @Nullable Status status;
  private @Nullable Epoch epoch;
  private long beat;
  private boolean closed;

  Beacon(JobFiles job, int ranks) {
    this.slot = job.status();
    this.bytes = BASE_BYTES + ranks * BYTES_PER_RANK;
    Thread.ofPlatform().name("dogear-beacon").daemon().start(this::run);
  }

  /** Shows a status: at once if it says something new, or else with the next beat. */
  synchronized void show(Status now, Epoch held) {
    Status before = status;
    status = now;
    epoch = held;
    if (before == null || !headline(before).equals(headline(now))) {
      write();
    }
  }

  private static List<Object> headline(Status status) {
    Status.Counts counts = status.counts();
    return List.of(
        status.state(),
        status.epoch(),
        status.ranks().size(),
        counts.committed() + counts.declined());
  }

  private void run() {
    do {
      LockSupport.parkNanos(Status.BEAT.toNanos());
    } while (write());
  }

  private synchronized boolean write() {
    try {
      // A supervisor that has been superseded must not speak over its successor.
      if (!closed && status != null && epoch != null && epoch.isCurrent()) {
        slot.reserve(bytes);
        slot.write(status.toJson(++beat));
      }
    } catch (IOException | RuntimeException | OutOfMemoryError e) {
      // The next beat tries again. If this thread died, the supervisor would be taken for dead.
    }
    return !closed;
  }

  @Override
  public synchronized void close() {
    closed = true;
  }
}
