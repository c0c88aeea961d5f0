package io.dogear.recovery.supervisor;

import com.grack.nanojson.JsonObject;
import io.dogear.recovery.control.ControlFile;
import io.dogear.recovery.control.JobFiles;
import io.dogear.recovery.control.JobStatus;
import io.dogear.recovery.control.Lease;
import io.dogear.store.Epoch;
import io.dogear.store.disk.IoRetry;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Keeps the job's {@link JobStatus} up to date, and beats in it. */
final class StatusWriter implements AutoCloseable {
  private static final int BASE_BYTES = 32 << 10;
  private static final int BYTES_PER_RANK = 1024;

  private final ControlFile file;
  private final int bytes;
  private @Nullable JobStatus status;
  private @Nullable Epoch epoch;
  private long beat;
  private boolean closed;

  StatusWriter(JobFiles job, int ranks) {
    this.file = job.status();
    this.bytes = BASE_BYTES + ranks * BYTES_PER_RANK;
    Lease.startBeating("dogear-status", _ -> write());
  }

  /** Shows a status: at once if it says something new, or else with the next beat. */
  synchronized void show(JobStatus now, Epoch held) {
    JobStatus before = status;
    status = now;
    epoch = held;
    if (before == null || !headline(before).equals(headline(now))) {
      write();
    }
  }

  private static List<Object> headline(JobStatus status) {
    JobStatus.Counts counts = status.counts();
    return List.of(
        status.state(),
        status.epoch(),
        status.detail().isEmpty(),
        status.ranks().size(),
        counts.committed() + counts.declined());
  }

  private synchronized boolean write() {
    try {
      // A supervisor that has been superseded must not speak over its successor.
      if (!closed && status != null && epoch != null && epoch.isCurrent()) {
        JsonObject json = status.toJson(++beat);
        if (status.state().isOver()) {
          // No beat follows the last status.
          IoRetry.run(() -> put(json));
        } else {
          put(json);
        }
      }
    } catch (IOException | RuntimeException | OutOfMemoryError e) {
      // The next beat tries again. If this thread died, the supervisor would be taken for dead.
    }
    return !closed;
  }

  private void put(JsonObject json) throws IOException {
    file.reserveOnce(bytes);
    file.write(json);
  }

  @Override
  public synchronized void close() {
    closed = true;
  }
}
