package io.dogear.ckpt.clock;

import io.dogear.ckpt.cut.CutParticipant;
import io.dogear.messaging.call.CurrentRank;
import io.dogear.messaging.call.Rank;
import io.dogear.store.part.PartSink;
import io.dogear.store.part.PartSource;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Sets a rank's clock and usage counters as the rank starts, and saves them at each cut. */
public final class RankClocks implements CutParticipant {
  /** A rank's host implements this, so that the stand-ins can find the rank's clocks. */
  public interface Owner {
    /** The rank's clocks, or null until they have been set. */
    @Nullable RankClocks clocks();
  }

  private final Rank rank;
  private final long leadNanos;
  private final UsageCounters counters;

  /**
   * Sets the clocks. Call it after an image has been loaded, and before the program runs.
   *
   * @param resumed the parts of the checkpoint that the rank resumes, if any
   */
  public RankClocks(Rank rank, JobClock job, @Nullable PartSource resumed) {
    this.rank = rank;
    SavedClocks saved = resumed == null ? null : SavedClocks.read(resumed);
    long shift = job.shiftNanos();
    long now = System.nanoTime() + shift;
    if (saved != null) {
      // On a host whose wall clock lags, the job's clock may not have reached the cut yet.
      leadNanos = saved.leadNanos() + Math.max(0, saved.jobNanos() - now);
    } else {
      // An image of the first release has set the rank's clock to where it was at that rank's cut.
      leadNanos = rank.resumedAtCall() > 0 ? rank.nanoTime() - now : 0;
    }
    rank.shiftClock(shift + leadNanos);
    counters =
        saved != null
            ? UsageCounters.resumed(rank::nanoTime, saved.counters())
            : UsageCounters.started(
                rank::nanoTime,
                job.jobNanos() + leadNanos,
                TimeUnit.NANOSECONDS.toMillis(job.wallNanos()));
  }

  @Override
  public void save(long checkpoint, PartSink parts) {
    new SavedClocks(rank.nanoTime() - leadNanos, leadNanos, counters.read()).write(parts);
  }

  /** The counters of this JVM's rank, or null if there are none yet. */
  static @Nullable UsageCounters currentCounters() {
    RankClocks clocks =
        CurrentRank.installed() == null ? null : ((Owner) CurrentRank.host()).clocks();
    return clocks == null ? null : clocks.counters;
  }
}
