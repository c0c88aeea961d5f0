package io.dogear.recovery.check;

import io.dogear.recovery.control.ScriptedCheckpoint;
import io.dogear.recovery.control.TraceEvent;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Translates between the call numbers of an unbroken run and those of a resumed one. They part only
 * under declared state, where a rank runs its set-up again and counts from 1.
 */
final class CallNumbering {
  private final Map<Integer, Long> firstPoints = new HashMap<>();

  /** For each rank, how many calls of the unbroken run the present run leaves out. */
  private final Map<Integer, Long> skipped = new HashMap<>();

  CallNumbering(List<TraceEvent> calls) {
    calls.stream()
        .filter(CallNumbering::isPoint)
        .forEach(point -> firstPoints.putIfAbsent(point.rank(), point.call()));
  }

  /** Whether this is a checkpoint point of declared state. */
  static boolean isPoint(TraceEvent call) {
    return call.site().startsWith("checkpoint point at ");
  }

  /** A step as the present run must be given it. */
  ScriptedCheckpoint forThisRun(ScriptedCheckpoint step) {
    long call = step.first() - skipped.getOrDefault(step.rank(), 0L);
    return new ScriptedCheckpoint(step.rank(), call, call, step.then(), step.victim());
  }

  /** What the present run has seen, with the number that the unbroken one had for it. */
  TraceEvent asUnbroken(TraceEvent seen) {
    long call = seen.call() + skipped.getOrDefault(seen.rank(), 0L);
    return new TraceEvent(seen.kind(), seen.rank(), call, seen.site(), seen.detail());
  }

  /** Goes on to the run that resumes from these cuts, which are numbered as if unbroken. */
  void resumeFrom(List<TraceEvent> cuts) {
    for (TraceEvent cut : cuts) {
      if (isPoint(cut)) {
        skipped.put(cut.rank(), cut.call() - firstPoints.getOrDefault(cut.rank(), cut.call()));
      }
    }
  }
}
