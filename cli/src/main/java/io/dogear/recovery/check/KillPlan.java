package io.dogear.recovery.check;

import io.dogear.recovery.control.ScriptedCheckpoint;
import io.dogear.recovery.control.TraceEvent;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;

/** Chooses the calls in which to checkpoint and kill, from the traced calls of an unbroken run. */
final class KillPlan {
  /** How much likelier a site is to come early if it has had messages in flight. */
  private static final double IN_FLIGHT_WEIGHT = 8;

  private record Site(List<TraceEvent> untried, double turn) {}

  private KillPlan() {}

  /** The calls in which a job can be saved: its checkpoint points if it has any, or else all. */
  static List<TraceEvent> candidates(List<TraceEvent> calls) {
    List<TraceEvent> points = calls.stream().filter(CallNumbering::isPoint).toList();
    return points.isEmpty() ? calls : points;
  }

  /** At most this many kills. No site has a second before each has had one. */
  static List<ScriptedCheckpoint> draw(List<TraceEvent> calls, int ranks, int kills, long seed) {
    Random random = new Random(seed);
    // The first numbers of neighbouring seeds lie close together.
    random.setSeed(random.nextLong());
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
            new ScriptedCheckpoint(
                call.rank(),
                call.call(),
                call.call(),
                ScriptedCheckpoint.Then.KILL,
                random.nextInt(ranks)));
      }
    }
    steps.sort(Comparator.comparingLong(ScriptedCheckpoint::first));
    return steps;
  }
}
