package io.dogear.recovery.supervisor;

import io.dogear.store.Checkpoint;
import java.time.Duration;
import java.util.Map;
import java.util.function.DoubleUnaryOperator;

/** When the next checkpoint is due, and when the last must start. Times are the supervisor's. */
final class CheckpointSchedule {
  static final long NEVER = Long.MAX_VALUE;

  private static final long SECOND = 1_000_000_000;

  /**
   * The first checkpoint comes early, to measure the cost and to show at once if the job can't be
   * saved.
   */
  private static final long FIRST_NANOS = 15 * SECOND;

  /** A copy is one thread on each host that mostly waits. It costs this share of its duration. */
  private static final double COPY_LOAD = 0.1;

  /**
   * The assumed share of failures that only the job directory survives, with parity and without.
   */
  private static final double BEYOND_PARITY = 0.1;

  private static final double BEYOND_ONE_DISK = 0.5;

  private static final long FIRST_RETRY_NANOS = 2 * SECOND;
  private static final long MAX_RETRY_NANOS = 600 * SECOND;

  private final JobSettings.Cadence cadence;
  private boolean required;
  private long due = NEVER;
  private long costNanos;
  private long longestNanos;

  /** How many disks the hosts have for checkpoints, or 0 if checkpoints go to the job directory. */
  private int disks;

  private long localCostNanos;
  private long localDurationNanos;
  private long copyNanos;
  private long longestCopyNanos;
  private int measurements;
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
    long cost = Long.parseLong(properties.getOrDefault(PendingCheckpoint.COST_NANOS, "0"));
    long duration = Long.parseLong(properties.getOrDefault(Checkpoint.DURATION_NANOS, "0"));
    if (checkpoint.layout() == null) {
      measured(cost, duration);

    } else {
      measuredLocally(cost, duration);
    }
  }

  /** As {@link #measured(long, long)}, for a checkpoint on the hosts' own disks. */
  void measuredLocally(long newCostNanos, long durationNanos) {
    localCostNanos = smoothed(localCostNanos, newCostNanos);
    localDurationNanos = durationNanos;
    copying(copyNanos);
    retryNanos = FIRST_RETRY_NANOS;
  }

  /** Notes how many disks new checkpoints go to, or 0 if they go to the job directory. */
  void useDisks(int count) {
    disks = count;
  }

  /**
   * Takes in how long a copy to the job directory has taken so far. The checkpoint of a stop goes
   * there too, so it will take at least as long.
   */
  void copying(long elapsedNanos) {
    longestCopyNanos = Math.max(longestCopyNanos, elapsedNanos);
    longestNanos = Math.max(longestNanos, localDurationNanos + elapsedNanos);
  }

  /** The longest that a copy to the job directory has taken, or has been under way. */
  Duration longestCopy() {
    return Duration.ofNanos(longestCopyNanos);
  }

  /** Takes in how long a whole copy took. */
  void copied(long durationNanos) {
    copying(durationNanos);
    copyNanos = smoothed(copyNanos, durationNanos);
  }

  private static long smoothed(long average, long latest) {
    return average == 0 ? Math.max(1, latest) : (average + latest) / 2;
  }

  /** Takes in what a checkpoint cost the ranks, and how long it took from request to commit. */
  void measured(long newCostNanos, long durationNanos) {
    costNanos = smoothed(costNanos, newCostNanos);
    measurements++;
    longestNanos = Math.max(longestNanos, durationNanos);
    retryNanos = FIRST_RETRY_NANOS;
  }

  /** Starts an interval: the ranks have just begun to run, or a checkpoint has committed. */
  void restart(long now) {
    plan(now, cost() == 0 ? FIRST_NANOS : NEVER);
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
          case JobSettings.Every.Auto() when cost() == 0 -> now + atMost;
          case JobSettings.Every.Auto() -> now + Math.min(atMost, Math.max(SECOND, autoInterval()));
        };
  }

  /**
   * The cost of the next checkpoint, or 0 if that is unknown. If the disks have been tried and keep
   * failing, the cost is that of the job directory.
   */
  private long cost() {
    return disks == 0 || (localCostNanos == 0 && measurements > 1) ? costNanos : localCostNanos;
  }

  private long autoInterval() {
    long mtbf = cadence.mtbf().toNanos();
    return disks == 0 || localCostNanos == 0
        ? optimum(cost(), mtbf)
        : optimum(localCostNanos, copyNanos, disks > 1 ? BEYOND_PARITY : BEYOND_ONE_DISK, mtbf);
  }

  /**
   * The interval that wastes least with two levels. If it is longer than a copy, each checkpoint is
   * copied and bears the copy's cost. If it is shorter, copies run all the time anyway, and more
   * checkpoints help only against the failures that the local level survives.
   *
   * @param beyond the share of failures that only the job directory survives
   */
  static long optimum(long localCost, long copy, double beyond, long mtbf) {
    long everyOne = Math.max(copy, optimum(localCost + (long) (COPY_LOAD * copy), mtbf));
    long some = Math.min(copy, optimum(localCost, (long) (mtbf / (1 - beyond))));
    DoubleUnaryOperator waste =
        interval -> {
          double betweenCopies = Math.max(interval, (double) copy);
          double lost = (1 - beyond) * interval / 2 + beyond * betweenCopies / 2;
          return localCost / interval + COPY_LOAD * copy / betweenCopies + lost / mtbf;
        };
    return waste.applyAsDouble((double) some) < waste.applyAsDouble((double) everyOne)
        ? some
        : everyOne;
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
