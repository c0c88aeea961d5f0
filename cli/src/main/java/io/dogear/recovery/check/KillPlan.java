package io.dogear.recovery.check;

import io.dogear.recovery.control.ScriptedCheckpoint;
import io.dogear.recovery.control.TraceEvent;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** Chooses the calls and the moments at which to checkpoint and kill, from an unbroken run. */
final class KillPlan {
  static final Comparator<ScriptedCheckpoint> IN_ORDER =
      Comparator.comparingLong(ScriptedCheckpoint::first)
          .thenComparingLong(ScriptedCheckpoint::delayMillis);

  /** How much likelier a site is to come early if it has had messages in flight. */
  private static final double IN_FLIGHT_WEIGHT = 8;

  /** A rank is saved between its calls only if it makes none for a fifth of a second. */
  private static final long MIN_GAP_NANOS = 300_000_000;

  /** There is at most one moment for each such time between calls. */
  private static final long NANOS_PER_MOMENT = 500_000_000;

  /** Moments keep to this first part of a gap, as the next run may be faster. */
  private static final double USABLE_PART = 0.75;

  /** A trace has at least this many of a rank's first checkpoint points, with none left out. */
  private static final int UNTHINNED_POINTS = 32;

  /** The time from one call of a rank to its next. */
  private record Gap(int rank, long call, long nanos) {}

  private record Site(List<TraceEvent> untried, double turn) {}

  private KillPlan() {}

  /** The calls in which a job can be saved: its checkpoint points if it has any, or else all. */
  static List<TraceEvent> candidates(List<TraceEvent> calls) {
    List<TraceEvent> points = calls.stream().filter(TraceEvent::isPoint).toList();
    return points.isEmpty() ? calls : points;
  }

  /** At most this many kills. No site has a second before each has had one. */
  static List<ScriptedCheckpoint> draw(List<TraceEvent> calls, int ranks, int kills, long seed) {
    Random random = random(seed);
    Map<String, List<TraceEvent>> bySite = new TreeMap<>();
    calls.forEach(call -> bySite.computeIfAbsent(call.site(), _ -> new ArrayList<>()).add(call));
    List<Site> sites = new ArrayList<>();
    for (List<TraceEvent> atSite : bySite.values()) {
      boolean inFlight = atSite.stream().anyMatch(call -> !call.detail().isEmpty());
      sites.add(new Site(atSite, random.nextExponential() / (inFlight ? IN_FLIGHT_WEIGHT : 1)));
    }
    sites.sort(Comparator.comparingDouble(Site::turn));
    List<ScriptedCheckpoint> steps = new ArrayList<>();
    for (int turn = 0; steps.size() < Math.min(kills, calls.size()); turn++) {
      List<TraceEvent> untried = sites.get(turn % sites.size()).untried();
      if (!untried.isEmpty()) {
        TraceEvent call = untried.remove(random.nextInt(untried.size()));
        steps.add(
            ScriptedCheckpoint.inCall(call.rank(), call.call())
                .followedBy(ScriptedCheckpoint.Then.KILL, random.nextInt(ranks)));
      }
    }
    steps.sort(IN_ORDER);
    return steps;
  }

  /**
   * At most this many kills between calls, one in each equal part of the time that a rank spends
   * there. A checkpoint saves all ranks, so the rank with the most such time is enough to go by.
   */
  static List<ScriptedCheckpoint> drawMoments(Timeline unbroken, int kills, long seed) {
    List<Gap> gaps =
        IntStream.range(0, unbroken.ranks())
            .mapToObj(rank -> gaps(unbroken, rank))
            .max(Comparator.comparingLong(KillPlan::length))
            .orElse(List.of());
    long length = length(gaps);
    long count = unbroken.isDeclared() ? 0 : Math.min(kills, length / NANOS_PER_MOMENT);
    Random random = random(seed);
    List<ScriptedCheckpoint> steps = new ArrayList<>();
    int index = 0;
    long passed = 0;
    for (int i = 0; i < count; i++) {
      long moment = Math.min(length - 1, (long) ((i + random.nextDouble()) * length / count));
      while (passed + gaps.get(index).nanos() <= moment) {
        passed += gaps.get(index++).nanos();
      }
      Gap gap = gaps.get(index);
      long delayMillis = 1 + (long) (USABLE_PART * (moment - passed) / 1_000_000);
      steps.add(
          ScriptedCheckpoint.afterCall(gap.rank(), gap.call(), delayMillis)
              .followedBy(ScriptedCheckpoint.Then.KILL, random.nextInt(unbroken.ranks())));
    }
    return steps;
  }

  /** A rank's long gaps. A sleep is a call, and after Finalize there are no checkpoints. */
  private static List<Gap> gaps(Timeline unbroken, int rank) {
    List<Gap> gaps = new ArrayList<>();
    long from = 0;
    long call = 0;
    boolean sleeps = false;
    for (TraceEvent next : unbroken.calls(rank)) {
      if (!sleeps) {
        gaps.add(new Gap(rank, call, unbroken.timeOf(next) - from));
      }
      from = unbroken.timeOf(next);
      call = next.call();
      sleeps = next.site().startsWith("Thread.sleep at ");
    }
    if (call == 0) {
      gaps.add(new Gap(rank, 0, unbroken.lengthNanos - unbroken.startUpNanos));
    }
    gaps.removeIf(gap -> gap.nanos() < MIN_GAP_NANOS);
    return gaps;
  }

  private static long length(List<Gap> gaps) {
    return gaps.stream().mapToLong(Gap::nanos).sum();
  }

  /**
   * Has all ranks wait at each early checkpoint point that one rank has a step at. Another rank
   * might otherwise have left that point, and a job with few points may have no later one.
   */
  static List<ScriptedCheckpoint> onAllRanks(List<ScriptedCheckpoint> steps, Timeline unbroken) {
    Map<String, ScriptedCheckpoint> all = new LinkedHashMap<>();
    for (ScriptedCheckpoint step : steps) {
      all.putIfAbsent(step.position(), step);
      int index =
          unbroken.points(step.rank()).stream()
              .map(TraceEvent::call)
              .toList()
              .indexOf(step.first());
      for (int rank = 0; rank < unbroken.ranks() && index >= 0; rank++) {
        List<TraceEvent> points = unbroken.points(rank);
        if (index < Math.min(UNTHINNED_POINTS, points.size())) {
          ScriptedCheckpoint alike =
              ScriptedCheckpoint.inCall(rank, points.get(index).call())
                  .followedBy(step.then(), step.victim());
          all.putIfAbsent(alike.position(), alike);
        }
      }
    }
    return all.values().stream().sorted(IN_ORDER).toList();
  }

  private static Random random(long seed) {
    // The first numbers of neighbouring seeds lie close together.
    return new Random(new Random(seed).nextLong());
  }
}
