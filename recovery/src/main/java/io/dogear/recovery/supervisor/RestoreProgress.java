package io.dogear.recovery.supervisor;

import io.dogear.ckpt.runtime.RankSupervision.Phase;
import io.dogear.recovery.control.EventJournal;
import io.dogear.recovery.control.Lease;
import io.dogear.recovery.control.RankReport;
import io.dogear.recovery.text.Units;
import io.dogear.store.Checkpoint;
import io.dogear.store.ReadProgress;
import java.time.Duration;
import java.util.function.LongSupplier;

/** Tells the user how far one attempt's restore has come, once that has taken a while. */
final class RestoreProgress {
  static final String PREPARING = "checking the checkpoint, and rolling the job's files back";

  private static final long SECOND = 1_000_000_000;
  private static final long FIRST_NOTICE_NANOS = 5 * SECOND;
  private static final long MAX_NOTICE_GAP_NANOS = 60 * SECOND;

  /** A rank's report may be this much behind. */
  private static final long REPORT_LAG_NANOS = 2 * SECOND;

  private final EventJournal journal;
  private final long begunAt;
  private volatile boolean preparing;
  private long noticeAt;
  private long bytesRead;
  private long lastLoadingAt;
  private long readingUntil;

  RestoreProgress(EventJournal journal, long now) {
    this.journal = journal;
    this.begunAt = now;
    this.noticeAt = now + FIRST_NOTICE_NANOS;
  }

  /** Reports from another thread until {@link #prepared}, while the supervisor's thread is busy. */
  void preparing(LongSupplier clock) {
    preparing = true;
    long readBefore = ReadProgress.bytes();
    Lease.startBeating(
        "dogear-progress",
        beat -> {
          if (preparing && beat > 1) {
            String read = Units.bytes(ReadProgress.bytes() - readBefore);
            notice(PREPARING + ": " + read + " checked", clock.getAsLong());
          }
          return preparing;
        });
  }

  void prepared() {
    preparing = false;
  }

  /** Says how far the ranks have come, or gives "" if they are not restoring. */
  String follow(Attempt attempt, Checkpoint resumed, long now) {
    int ready = attempt.count(Phase.RUNNING);
    long read = attempt.reports().mapToLong(RankReport::bytesRead).sum();
    if (ready < attempt.size()) {
      lastLoadingAt = now;
    } else if (read > bytesRead && now - lastLoadingAt > REPORT_LAG_NANOS) {
      // The ranks of a declared job read their arrays while the program runs its set-up.
      readingUntil = now + REPORT_LAG_NANOS;
    }
    bytesRead = read;
    if (ready == attempt.size() && now >= readingUntil) {
      return "";
    }
    String text =
        "restoring checkpoint %d: %s of %s read, %d of %s running"
            .formatted(
                resumed.number(),
                Units.bytes(Math.min(read, resumed.bytes())),
                Units.bytes(resumed.bytes()),
                ready,
                Units.count(attempt.size(), "rank"));
    notice(text, now);
    return text;
  }

  private synchronized void notice(String text, long now) {
    if (now >= noticeAt) {
      noticeAt = now + Math.clamp((now - begunAt) / 2, FIRST_NOTICE_NANOS, MAX_NOTICE_GAP_NANOS);
      String age = Units.duration(Duration.ofNanos(now - begunAt));
      journal.announce("restoring", text + ", after " + age);
    }
  }
}
