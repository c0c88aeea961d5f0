package io.dogear.recovery.supervisor;

import io.dogear.base.failure.DamagedDataException;
import io.dogear.base.failure.RestartRefusedException;
import io.dogear.messaging.transport.foreign.SideChannel;
import io.dogear.recovery.control.DiskOrders;
import io.dogear.recovery.control.DiskReport;
import io.dogear.recovery.control.EventJournal;
import io.dogear.recovery.text.Units;
import io.dogear.store.Checkpoint;
import io.dogear.store.LocalCheckpoints;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Copies an attempt's newest local checkpoint to the job directory, one copy at a time. */
final class BackgroundCopy {
  private static final long SECOND = 1_000_000_000;
  private static final long MAX_RETRY_NANOS = 600 * SECOND;

  /** Limits the supervisor to 200 reads a second of the keepers' reports. */
  private static final long POLL_NANOS_PER_KEEPER = 5_000_000;

  private final CheckpointCatalog catalog;
  private final DiskKeepers keepers;
  private final CheckpointSchedule schedule;
  private final EventJournal journal;
  private LocalCheckpoints.@Nullable Copy copy;
  private long begunAt;
  private long nextStepAt;
  private long retryNanos = SECOND;
  private String failure = "";

  BackgroundCopy(
      CheckpointCatalog catalog,
      DiskKeepers keepers,
      CheckpointSchedule schedule,
      EventJournal journal) {
    this.catalog = catalog;
    this.keepers = keepers;
    this.schedule = schedule;
    this.journal = journal;
  }

  /** The checkpoint that is being copied, if any. */
  @Nullable Checkpoint source() {
    return copy == null ? null : copy.checkpoint();
  }

  DiskOrders.@Nullable Copy order() {
    return copy == null ? null : orderFor(copy);
  }

  static DiskOrders.Copy orderFor(LocalCheckpoints.Copy copy) {
    return new DiskOrders.Copy(copy.checkpoint().directory(), copy.directory(), copy.base());
  }

  /**
   * Follows the copy that is under way, or else begins one.
   *
   * @param wanted the checkpoint to copy next, if any
   * @return the checkpoint whose copy has just been committed, if any
   */
  @Nullable Checkpoint advance(@Nullable Checkpoint wanted, long now) {
    if (now < nextStepAt) {
      return null;
    }
    try {
      if (copy != null) {
        return follow(copy, now);
      } else if (wanted != null && !Files.notExists(wanted.directory())) {
        copy = catalog.epoch().local().beginCopy(wanted);
        begunAt = now;
      }
    } catch (UncheckedIOException | DamagedDataException | RestartRefusedException e) {
      fail(String.valueOf(e.getMessage()), now);
    }
    return null;
  }

  private @Nullable Checkpoint follow(LocalCheckpoints.Copy current, long now) {
    nextStepAt = now + keepers.reports().size() * POLL_NANOS_PER_KEEPER;
    DiskKeepers.Progress progress =
        keepers.progress(DiskReport.Task.COPY, current.directory().toString());
    schedule.copying(now - begunAt);
    if (!progress.failure().isEmpty()) {
      fail(progress.failure(), now);
      return null;
    } else if (!progress.isOver()) {
      return null;
    }
    Checkpoint copied = catalog.epoch().local().commitCopy(current);
    copy = null;
    failure = "";
    retryNanos = SECOND;
    schedule.copied(now - begunAt);
    noteCopy(journal, copied, now - begunAt);
    return copied;
  }

  static void noteCopy(EventJournal journal, Checkpoint copied, long nanos) {
    journal.note(
        "copied",
        "checkpoint %d is copied to the job directory, after %s"
            .formatted(copied.number(), Units.duration(Duration.ofNanos(nanos))),
        Map.of("checkpoint", copied.number(), "durationNanos", nanos));
  }

  private void fail(String reason, long now) {
    Checkpoint source = source();
    boolean isRoutine =
        reason.endsWith(SideChannel.CLOSING)
            || (source != null && Files.notExists(source.directory()));
    // The reason names files that differ from one try to the next.
    if (!isRoutine && (failure.isEmpty() || retryNanos == MAX_RETRY_NANOS)) {
      failure = reason;
      journal.announce(
          "warning",
          "warning: the newest checkpoint could not be copied to the job directory, and Dogear will"
              + " try again: "
              + reason);
    }
    cancel();
    nextStepAt = now + retryNanos;
    retryNanos = Math.min(2 * retryNanos, MAX_RETRY_NANOS);
  }

  /** Gives up the copy that is under way, if any. */
  void cancel() {
    if (copy != null) {
      catalog.epoch().local().abandonCopy(copy);
      copy = null;
    }
  }
}
