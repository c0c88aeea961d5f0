package io.dogear.recovery.supervisor;

import io.dogear.base.failure.DamagedDataException;
import io.dogear.files.rollback.FileRollback;
import io.dogear.files.rollback.JournalGap;
import io.dogear.recovery.control.EventJournal;
import io.dogear.recovery.control.RequestProgress;
import java.io.UncheckedIOException;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/**
 * Notices when a rank has changed a file without being able to journal the change. No checkpoint so
 * far can be restored after that, so the user is told and a new checkpoint is taken at once.
 */
final class JournalGapMonitor {
  private static final long LOOK_NANOS = 500_000_000;
  private static final long FIRST_PAUSE_NANOS = 1_000_000_000;

  /** A program that does this in every step must not spend all of its time on checkpoints. */
  private static final long MAX_PAUSE_NANOS = 600_000_000_000L;

  private final FileRollback files;
  private final CheckpointCoordinator coordinator;
  private final EventJournal journal;
  private final Set<String> announced = new HashSet<>();
  private Set<JournalGap> known = Set.of();
  private boolean wanted;
  private long lookAt;
  private long askAt;
  private long pause = FIRST_PAUSE_NANOS;

  JournalGapMonitor(FileRollback files, CheckpointCoordinator coordinator, EventJournal journal) {
    this.files = files;
    this.coordinator = coordinator;
    this.journal = journal;
  }

  /** Does what is due while all ranks are running. */
  void advance(long now) {
    if (now >= lookAt) {
      lookAt = now + LOOK_NANOS;
      look();
    }
    // A checkpoint that is under way may have been cut before the change.
    if (wanted && now >= askAt && coordinator.pending() == null) {
      wanted = false;
      pause = now - askAt > pause ? FIRST_PAUSE_NANOS : Math.min(2 * pause, MAX_PAUSE_NANOS);
      askAt = now + pause;
      coordinator.add(
          CheckpointRequest.fromOperator(
              null, false, answer -> wanted |= answer.result() == RequestProgress.Result.FAILED));
    }
  }

  private void look() {
    Set<JournalGap> gaps;
    try {
      gaps = new LinkedHashSet<>(files.queries().gaps());
    } catch (UncheckedIOException | DamagedDataException e) {
      // The next look may fare better, and a restart reads the gaps for itself.
      return;
    }
    for (JournalGap gap : gaps) {
      wanted |= !known.contains(gap);
      if (announced.add(gap.subject())) {
        journal.announce(
            "unrestorable",
            gap.describe()
                + ". The job can't go back to before that change, so a new checkpoint is taken",
            Map.of("file", gap.subject(), "reason", gap.reason()));
      }
    }
    known = gaps;
  }
}
