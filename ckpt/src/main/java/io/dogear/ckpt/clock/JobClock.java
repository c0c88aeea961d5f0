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
 * hosts go by the wall clock once, as they start, unless the job directory's clock shows it to be
 * wrong.
 *
 * @param jobNanos what the job's clock showed at the launch
 * @param hostNanos the supervisor's {@code System.nanoTime} at the launch
 * @param wallNanos the time of the launch, since 1970
 */
public record JobClock(long jobNanos, long hostNanos, long wallNanos) {
  /** Two monotonic clocks that are this close to each other are taken to be the same clock. */
  private static final long SAME_CLOCK_NANOS = 5_000_000;

  /**
   * The disk dates the launch only roughly, so a wall clock that is this close is the better one.
   */
  private static final long WRONG_CLOCK_NANOS = 1_000_000_000;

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

  /** Whether this JVM shares the supervisor's clocks. */
  public boolean isThisHosts() {
    return Math.abs((wallNanos - hostNanos) - wallLead()) < SAME_CLOCK_NANOS;
  }

  /**
   * This clock for a host whose wall clock may be wrong.
   *
   * @param launchNanos the time of the launch on this host's wall clock, as the disk has dated it
   */
  public JobClock checkedAgainst(long launchNanos) {
    return Math.abs(launchNanos - wallNanos) < WRONG_CLOCK_NANOS
        ? this
        : new JobClock(jobNanos, hostNanos, launchNanos);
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
