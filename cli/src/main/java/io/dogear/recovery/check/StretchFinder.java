package io.dogear.recovery.check;

import io.dogear.recovery.control.TraceEvent;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;

/** Finds the {@link Stretch}es of an unbroken run, from that run's trace and a {@link Survey}'s. */
final class StretchFinder {
  private final Timeline unbroken;
  private final List<TraceEvent> stops;
  private final ToLongFunction<TraceEvent> time;
  private final List<Stretch> found = new ArrayList<>();

  private StretchFinder(Timeline unbroken, Timeline survey) {
    this.unbroken = unbroken;
    this.stops = survey.of(TraceEvent.Kind.STOPPED);
    this.time = unbroken.align(survey);
  }

  /**
   * The stretches, which may overlap.
   *
   * @param obstacles what the survey's checkpoints met
   * @param committed the numbers of the survey's checkpoints that were committed
   */
  static List<Stretch> find(
      Timeline unbroken, Timeline survey, List<TraceEvent> obstacles, Set<Long> committed) {
    StretchFinder finder = new StretchFinder(unbroken, survey);
    Map<Long, List<TraceEvent>> byCheckpoint =
        obstacles.stream()
            .collect(
                Collectors.groupingBy(
                    TraceEvent::checkpoint, TreeMap::new, Collectors.toCollection(ArrayList::new)));
    committed.forEach(number -> byCheckpoint.putIfAbsent(number, List.of()));
    List<TraceEvent> sinceCommit = new ArrayList<>();
    byCheckpoint.forEach(
        (number, met) -> {
          sinceCommit.addAll(met);
          if (committed.contains(number)) {
            finder.addObstacles(sinceCommit);
            sinceCommit.clear();
          }
        });
    finder.addObstacles(sinceCommit);
    if (unbroken.isDeclared()) {
      finder.addGapsBetweenPoints();
    }
    finder.addAfterFinalize();
    return finder.found;
  }

  /** Adds the stretch of obstacles between which no checkpoint was committed. */
  private void addObstacles(List<TraceEvent> obstacles) {
    if (obstacles.isEmpty()) {
      return;
    }
    long from = obstacles.stream().mapToLong(time).min().orElseThrow();
    if (unbroken.isDeclared()) {
      from = previousPoint(obstacles.getFirst());
    }
    long to = from;
    double callShare = 0;
    long longest = -1;
    String description = "";
    Map<Integer, List<TraceEvent>> byRank =
        obstacles.stream()
            .collect(Collectors.groupingBy(TraceEvent::rank, TreeMap::new, Collectors.toList()));
    for (List<TraceEvent> ofRank : byRank.values()) {
      TraceEvent first = ofRank.getFirst();
      TraceEvent last = ofRank.getLast();
      TraceEvent lastTry = lastTry(last);
      long end = unbroken.isDeclared() ? nextPoint(last) : time.applyAsLong(lastTry);
      to = Math.max(to, end);
      callShare = Math.max(callShare, callShare(first, last));
      if (end - time.applyAsLong(first) > longest) {
        longest = end - time.applyAsLong(first);
        description = describe(first.rank(), place(first), place(lastTry), first.detail());
      }
    }
    found.add(new Stretch(Stretch.Cause.OBSTACLE, from, to, callShare, description));
  }

  private long previousPoint(TraceEvent obstacle) {
    return unbroken.points(obstacle.rank()).stream()
        .filter(point -> point.call() < obstacle.call())
        .mapToLong(unbroken::timeOf)
        .max()
        .orElse(time.applyAsLong(obstacle));
  }

  private long nextPoint(TraceEvent obstacle) {
    return unbroken.points(obstacle.rank()).stream()
        .filter(point -> point.call() > obstacle.call())
        .findFirst()
        .map(unbroken::timeOf)
        .orElse(endOfWork());
  }

  /** If the rank was saved for the same checkpoint after all, the obstacle lasted until then. */
  private TraceEvent lastTry(TraceEvent obstacle) {
    return stops.stream()
        .filter(
            stop -> stop.rank() == obstacle.rank() && stop.checkpoint() == obstacle.checkpoint())
        .reduce(obstacle, (one, other) -> other.nanos() > one.nanos() ? other : one);
  }

  private double callShare(TraceEvent first, TraceEvent last) {
    if (unbroken.isDeclared()) {
      List<TraceEvent> points = unbroken.points(first.rank());
      return (double)
              points.stream()
                  .filter(point -> first.call() <= point.call() && point.call() <= last.call())
                  .count()
          / Math.max(1, points.size());
    }
    // Init and Finalize are no part of the work.
    long lastOfWork = unbroken.lastCall(first.rank()) - 1;
    long firstMet = Math.max(2, first.isInCall() ? first.call() : first.call() + 1);
    long met = Math.min(last.call(), lastOfWork) - firstMet + 1;
    return met <= 0 ? 0 : (double) met / (lastOfWork - 1);
  }

  private void addGapsBetweenPoints() {
    // All ranks pass the same points, and a checkpoint waits for the slowest of them.
    int rank = slowestToPassItsPoints();
    List<TraceEvent> points = unbroken.points(rank);
    long from = 0;
    String start = "the start of the program";
    for (TraceEvent point : points) {
      addGap(rank, from, unbroken.timeOf(point), 0, start, place(point));
      from = unbroken.timeOf(point);
      start = place(point);
    }
    addGap(rank, from, endOfWork(), points.isEmpty() ? 1 : 0, start, "the end of the program");
  }

  private int slowestToPassItsPoints() {
    return unbroken.of(TraceEvent.Kind.CALL).stream()
        .filter(TraceEvent::isPoint)
        .max(Comparator.comparingLong(TraceEvent::nanos))
        .map(TraceEvent::rank)
        .orElse(0);
  }

  private void addGap(int rank, long from, long to, double callShare, String start, String end) {
    String reason =
        "a job with declared state is saved only at its checkpoint points, and the rank passed none"
            + " in between. Call DeclaredState.point() more often";
    found.add(
        new Stretch(
            Stretch.Cause.NO_POINT, from, to, callShare, describe(rank, start, end, reason)));
  }

  private void addAfterFinalize() {
    unbroken.of(TraceEvent.Kind.CALL).stream()
        .filter(TraceEvent::isFinalize)
        .findFirst()
        .map(
            call ->
                describe(
                    call.rank(),
                    place(call),
                    "the end of the program",
                    "no checkpoint is taken after MPI.Finalize. Call it once the work is done"))
        .ifPresent(
            description ->
                found.add(
                    new Stretch(
                        Stretch.Cause.FINALIZED,
                        endOfWork(),
                        unbroken.lengthNanos,
                        0,
                        description)));
  }

  /** When the last rank came to {@code MPI.Finalize}. */
  private long endOfWork() {
    return unbroken.of(TraceEvent.Kind.CALL).stream()
        .filter(TraceEvent::isFinalize)
        .mapToLong(unbroken::timeOf)
        .max()
        .orElse(unbroken.lengthNanos);
  }

  private static String place(TraceEvent event) {
    return event.site() + (event.isInCall() ? ", call " : ", after call ") + event.call();
  }

  private static String describe(int rank, String start, String end, String reason) {
    return "  rank %d, from %s\n  to %s\n  because %s".formatted(rank, start, end, reason);
  }
}
