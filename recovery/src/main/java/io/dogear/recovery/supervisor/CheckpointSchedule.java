package io.dogear.recovery.supervisor;

import io.dogear.store.Checkpoint;
import java.time.Duration;
import java.util.Map;

/** When the next checkpoint is due, and when the last must start. Times are the supervisor's. */
final class CheckpointSchedule {
  static final long NEVER = Long.MAX_VALUE;

  private static final long SECOND = 1_000_000_000;

  /**
   * The first checkpoint comes early, to measure the cost and to show at once if the job can't be
   * saved.
   */
  private static final long FIRST_NANOS = 15 * SECOND;

  private static final long FIRST_RETRY_NANOS = 2 * SECOND;
  private static final long MAX_RETRY_NANOS = 600 * SECOND;

  private final JobSettings.Cadence cadence;
  private boolean required;
  private long due = NEVER;
  private long costNanos;
  private long longestNanos;
  private long retryNanos = FIRST_RETRY_NANOS;

  CheckpointSchedule(JobSettings.Cadence cadence) {
    this.cadence = cadence;
  }

  /** Has a first checkpoint tried even with no timer, and each declined checkpoint tried again. */
  void requireCheckpoint() {
    required = true;
  }

  long due() {
    return due;
  }

  /** Takes in the figures that a checkpoint of this job has recorded. */
  void measured(Checkpoint checkpoint) {
    Map<String, String> properties = checkpoint.properties();
    measured(
        Long.parseLong(properties.getOrDefault(PendingCheckpoint.COST_NANOS, "0")),
        Long.parseLong(properties.getOrDefault(Checkpoint.DURATION_NANOS, "0")));
  }

  /** Takes in what a checkpoint cost the ranks, and how long it took from request to commit. */
  void measured(long newCostNanos, long durationNanos) {
    costNanos = costNanos == 0 ? Math.max(1, newCostNanos) : (costNanos + newCostNanos) / 2;
    longestNanos = Math.max(longestNanos, durationNanos);
    retryNanos = FIRST_RETRY_NANOS;
  }

  /** Starts an interval: the ranks have just begun to run, or a checkpoint has committed. */
  void restart(long now) {
    plan(now, costNanos == 0 ? FIRST_NANOS : NEVER);
  }

  void declined(long now) {
    plan(now, retryNanos);
    retryNanos = Math.min(2 * retryNanos, MAX_RETRY_NANOS);
  }

  private void plan(long now, long atMost) {
    due =
        switch (cadence.every()) {
          case JobSettings.Every.Never() -> required && atMost != NEVER ? now + atMost : NEVER;
          case JobSettings.Every.Fixed(Duration interval) ->
              now + Math.min(atMost, interval.toNanos());
          case JobSettings.Every.Auto() when costNanos == 0 -> now + atMost;
          case JobSettings.Every.Auto() ->
              now
                  + Math.min(
                      atMost, Math.max(SECOND, optimum(costNanos, cadence.mtbf().toNanos())));
        };
  }

  /** Young's interval with Daly's higher-order terms, in the unit of its arguments. */
  static long optimum(long cost, long mtbf) {
    if (cost >= 2 * mtbf) {
      return mtbf;
    }
    double ratio = cost / (2.0 * mtbf);
    return (long) (Math.sqrt(2.0 * cost * mtbf) * (1 + Math.sqrt(ratio) / 3 + ratio / 9) - cost);
  }

  /**
   * When to begin stopping, so as to be done by a time limit. The margin is three times the slowest
   * checkpoint: for one that is under way, the last one, and one more try. The margin is at least a
   * tenth of the limit or a minute, whichever is less, and at least half of it or five seconds.
   */
  long stopTime(long limitNanos) {
    long floor =
        Math.max(Math.min(limitNanos / 10, 60 * SECOND), Math.min(limitNanos / 2, 5 * SECOND));
    // However slow checkpoints are, a run must get some work done.
    return Math.max(limitNanos / 4, limitNanos - Math.max(floor, 3 * longestNanos));
  }
}
