package io.dogear.recovery.check;

import io.dogear.recovery.text.Units;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.StringJoiner;

/**
 * How much of a run checkpoints protect, and whether that is enough.
 *
 * <p>The checked run stands for a far longer one, so a stretch is judged by its share of the run.
 * But a stretch no longer than the loading of a few classes says nothing about a longer run. If the
 * whole run is that short, a stretch is judged by its share of the calls.
 */
final class Protection {
  /** A stretch longer than this share of the run fails the check. */
  private static final double MAX_STRETCH = 0.25;

  /** The same between checkpoint points, which a short trial run has few of. */
  private static final double MAX_GAP_BETWEEN_POINTS = 0.4;

  /** A stretch up to this share of the run merely delays a checkpoint. */
  private static final double MAX_DELAY = 0.1;

  private static final double MIN_PROTECTED = 0.5;
  private static final double MAX_CALLS = 0.5;
  private static final double MANY_CALLS = 0.35;
  private static final long BRIEF_NANOS = 250_000_000;
  private static final long SHORT_RUN_NANOS = 500_000_000;

  private final Timeline run;
  private final List<Stretch> stretches;

  /** The stretches that are too long to be brief, longest first. */
  private final List<Stretch> lasting;

  Protection(Timeline run, List<Stretch> stretches) {
    this.run = run;
    this.stretches = stretches;
    this.lasting =
        stretches.stream()
            .filter(stretch -> stretch.nanos() > briefNanos(stretch))
            .map(this::widened)
            .sorted(Comparator.comparingLong(Stretch::nanos).reversed())
            .toList();
  }

  /**
   * How long a stretch may last for no other reason than that classes load. A busy host slows that
   * down as much as it slows the start of a JVM. An obstacle in many calls is no such accident.
   */
  private long briefNanos(Stretch stretch) {
    boolean atAnEnd =
        stretch.cause() == Stretch.Cause.FINALIZED
            || (stretch.cause() == Stretch.Cause.NO_POINT && stretch.fromNanos() == 0);
    if (atAnEnd) {
      return BRIEF_NANOS + Timeline.LOADING_FACTOR * run.startUpNanos;
    }
    return stretch.callShare() > MANY_CALLS
        ? BRIEF_NANOS
        : Math.max(BRIEF_NANOS, run.startUpNanos / 2);
  }

  /** An obstacle began before the first try that met it, by half the survey's spacing or so. */
  private Stretch widened(Stretch seen) {
    long margin = run.lengthNanos / Survey.SLICES / 2;
    return seen.cause() != Stretch.Cause.OBSTACLE || run.isDeclared()
        ? seen
        : new Stretch(
            seen.cause(),
            Math.max(0, seen.fromNanos() - margin),
            Math.min(run.lengthNanos, seen.toNanos() + margin),
            seen.callShare(),
            seen.description());
  }

  boolean isEnough() {
    return !failsByTime() && failingByCalls().isEmpty();
  }

  private boolean failsByTime() {
    return lasting.stream().anyMatch(this::isTooLong) || protectedShare() < MIN_PROTECTED;
  }

  private boolean isTooLong(Stretch stretch) {
    return share(stretch)
        > (stretch.cause() == Stretch.Cause.NO_POINT ? MAX_GAP_BETWEEN_POINTS : MAX_STRETCH);
  }

  /** The stretches that hold most of the calls, and leave too little of the run to time. */
  private List<Stretch> failingByCalls() {
    long tooShort = Math.max(SHORT_RUN_NANOS, run.startUpNanos);
    return stretches.stream()
        .filter(stretch -> stretch.callShare() > MAX_CALLS)
        .filter(stretch -> run.lengthNanos - stretch.nanos() < tooShort)
        .toList();
  }

  /**
   * The share of the run outside the longest stretch, and outside all that are more than delays.
   */
  double protectedShare() {
    List<Stretch> counted =
        lasting.stream()
            .filter(
                stretch ->
                    stretch.equals(lasting.getFirst())
                        || isTooLong(stretch)
                        || (stretch.cause() != Stretch.Cause.NO_POINT
                            && share(stretch) > MAX_DELAY))
            .sorted(Comparator.comparingLong(Stretch::fromNanos))
            .toList();
    long lost = 0;
    long reached = 0;
    for (Stretch stretch : counted) {
      lost += Math.max(0, stretch.toNanos() - Math.max(reached, stretch.fromNanos()));
      reached = Math.max(reached, stretch.toNanos());
    }
    return 1 - (double) lost / run.lengthNanos;
  }

  private double share(Stretch stretch) {
    return (double) stretch.nanos() / run.lengthNanos;
  }

  /** The share that is protected, and the longest stretch that is not. */
  String report() {
    StringJoiner lines = new StringJoiner("\n");
    if (!failsByTime() && !isEnough()) {
      Stretch worst = failingByCalls().getFirst();
      return lines
          .add(
              "Protected: %s of the run's calls. At %s, the run is too short to judge by time."
                  .formatted(percent(1 - worst.callShare()), time(run.lengthNanos)))
          .add("The longest unprotected stretch:")
          .add(worst.description())
          .toString();
    }
    lines.add(
        "Protected: %s of the run, which took %s."
            .formatted(percent(protectedShare()), time(run.lengthNanos)));
    if (lasting.isEmpty()) {
      stretches.stream()
          .filter(stretch -> stretch.cause() == Stretch.Cause.OBSTACLE)
          .max(Comparator.comparingLong(Stretch::nanos))
          .ifPresent(
              brief ->
                  lines.add("The longest unprotected stretch is brief:").add(brief.description()));
    } else {
      Stretch worst =
          lasting.stream().filter(this::isTooLong).findFirst().orElse(lasting.getFirst());
      lines.add(
          "The longest unprotected stretch lasts %s, or %s of the run:"
              .formatted(time(worst.nanos()), percent(share(worst))));
      lines.add(worst.description());
    }
    return lines.toString();
  }

  private static String percent(double share) {
    return Math.round(100 * share) + "%";
  }

  private static String time(long nanos) {
    return Units.duration(Duration.ofNanos(nanos));
  }
}
