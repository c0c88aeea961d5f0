package io.dogear.recovery.check;

import io.dogear.recovery.control.TraceEvent;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;

/**
 * The trace of a run that had no restart. Times are nanoseconds since the run's work began. That is
 * at {@code MPI.Init}, unless the program took longer to get there than loading classes explains.
 */
final class Timeline {
  /** Loading a program's classes may take this many times as long as starting its JVMs. */
  static final int LOADING_FACTOR = 2;

  /** How long the ranks' JVMs took to start, which shows how busy the host is. */
  final long startUpNanos;

  final long lengthNanos;

  private final List<TraceEvent> events;
  private final Map<Integer, List<TraceEvent>> calls;
  private final long origin;

  /** Takes the events rank by rank, and the end of the job on the clock of those events. */
  Timeline(List<TraceEvent> events, long endNanos, long startUpNanos) {
    this.events = events;
    this.startUpNanos = startUpNanos;
    this.calls = of(TraceEvent.Kind.CALL).stream().collect(Collectors.groupingBy(TraceEvent::rank));
    long started = events.stream().mapToLong(TraceEvent::nanos).min().orElse(endNanos);
    long initialised =
        calls.values().stream().mapToLong(each -> each.getFirst().nanos()).max().orElse(started);
    this.origin = Math.min(initialised, started + LOADING_FACTOR * startUpNanos);
    this.lengthNanos = Math.max(1, endNanos - origin);
  }

  List<TraceEvent> of(TraceEvent.Kind kind) {
    return events.stream().filter(event -> event.kind() == kind).toList();
  }

  int ranks() {
    return of(TraceEvent.Kind.START).size();
  }

  /** The traced calls of one rank, which past the first thousand are a sample. */
  List<TraceEvent> calls(int rank) {
    return calls.getOrDefault(rank, List.of());
  }

  /** The traced checkpoint points of one rank. */
  List<TraceEvent> points(int rank) {
    return calls(rank).stream().filter(TraceEvent::isPoint).toList();
  }

  /** The number of a rank's last traced call. {@code MPI.Finalize} is always traced. */
  long lastCall(int rank) {
    return calls(rank).isEmpty() ? 0 : calls(rank).getLast().call();
  }

  boolean isDeclared() {
    return !of(TraceEvent.Kind.DECLARED).isEmpty();
  }

  long timeOf(TraceEvent event) {
    return Math.max(0, event.nanos() - origin);
  }

  /**
   * Tells when the events of another run of the program would have come in this run. Checkpoints
   * slow some parts of a run down more than others, so the two runs are aligned at each call that
   * both have traced. If a rank's number of calls varies, only its start and end are aligned.
   */
  ToLongFunction<TraceEvent> align(Timeline other) {
    Map<Integer, NavigableMap<Long, Long>> anchors = new HashMap<>();
    return event -> {
      NavigableMap<Long, Long> known =
          anchors.computeIfAbsent(event.rank(), rank -> anchors(other, rank));
      long time = other.timeOf(event);
      Map.Entry<Long, Long> before = Objects.requireNonNull(known.floorEntry(time));
      Map.Entry<Long, Long> after = known.higherEntry(time);
      double pace =
          after == null
              ? 1
              : (double) (after.getValue() - before.getValue())
                  / (after.getKey() - before.getKey());
      return Math.min(lengthNanos, before.getValue() + (long) (pace * (time - before.getKey())));
    };
  }

  private NavigableMap<Long, Long> anchors(Timeline other, int rank) {
    NavigableMap<Long, Long> anchors = new TreeMap<>(Map.of(0L, 0L));
    if (lastCall(rank) == other.lastCall(rank)) {
      Map<Long, Long> own = new HashMap<>();
      calls(rank).forEach(call -> own.put(call.call(), timeOf(call)));
      for (TraceEvent call : other.calls(rank)) {
        Long time = own.get(call.call());
        if (time != null) {
          anchors.put(other.timeOf(call), time);
        }
      }
    } else if (lastCall(rank) > 0 && other.lastCall(rank) > 0) {
      anchors.put(other.timeOf(other.calls(rank).getLast()), timeOf(calls(rank).getLast()));
    }
    return anchors;
  }
}
