package io.dogear.ckpt.clock;

import io.dogear.store.part.PartSource;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;

/**
 * The one clock behind {@code System.nanoTime} and {@code MPI.wtime} on all ranks of a job. The
 * supervisor sets it at each launch, so it stands still between a checkpoint and the restart.
 *
 * <p>Ranks on the supervisor's host share its monotonic clock, and so agree exactly. Ranks on other
 * hosts go by the wall clock once, as they start, and agree as well as the hosts' wall clocks do.
 *
 * @param jobNanos what the job's clock showed at the launch
 * @param hostNanos the supervisor's {@code System.nanoTime} at the launch
 * @param wallNanos the time of the launch, since 1970
 */
public record JobClock(long jobNanos, long hostNanos, long wallNanos) {
  /** Two monotonic clocks that are this close to each other are taken to be the same clock. */
  private static final long SAME_CLOCK_NANOS = 5_000_000;

  private static final int SAMPLES = 8;

  /** The clock for a launch from the checkpoint with these ranks' parts, or from none. */
  public static JobClock launching(List<PartSource> checkpoint) {
    Long lastCut = null;
    for (PartSource parts : checkpoint) {
      SavedClocks saved = SavedClocks.read(parts);
      if (saved != null && (lastCut == null || saved.jobNanos() > lastCut)) {
        lastCut = saved.jobNanos();
      }
    }
    long now = System.nanoTime();
    return new JobClock(lastCut == null ? now : lastCut, now, now + wallLead());
  }

  /** What to add to this JVM's {@code System.nanoTime} to get the job's clock. */
  long shiftNanos() {
    long hostLead = (wallNanos - hostNanos) - wallLead();
    return jobNanos - hostNanos - (Math.abs(hostLead) < SAME_CLOCK_NANOS ? 0 : hostLead);
  }

  /** How far the wall clock is ahead of {@code System.nanoTime}, from the least disturbed try. */
  private static long wallLead() {
    long lead = 0;
    long shortest = Long.MAX_VALUE;
    for (int i = 0; i < SAMPLES; i++) {
      long before = System.nanoTime();
      Instant wall = Instant.now();
      long took = System.nanoTime() - before;
      if (took < shortest) {
        shortest = took;
        lead = ChronoUnit.NANOS.between(Instant.EPOCH, wall) - before - took / 2;
      }
    }
    return lead;
  }
}
