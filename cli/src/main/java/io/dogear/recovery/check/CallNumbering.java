package io.dogear.recovery.check;

import io.dogear.recovery.control.ScriptedCheckpoint;
import io.dogear.recovery.control.TraceEvent;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Translates between the steps and call numbers of an unbroken run and those of a resumed one. Call
 * numbers part only under declared state, where a rank runs its set-up again and counts from 1. A
 * delay after a call shrinks by what had passed of it before the restart.
 */
final class CallNumbering {
  private final Map<Integer, Long> firstPoints = new HashMap<>();

  /** For each rank, how many calls of the unbroken run the present run leaves out. */
  private final Map<Integer, Long> skipped = new HashMap<>();

  /** For each rank, the latest timed step that the job has been resumed from. */
  private final Map<Integer, ScriptedCheckpoint> moments = new HashMap<>();

  CallNumbering(List<TraceEvent> calls) {
    calls.stream()
        .filter(TraceEvent::isPoint)
        .forEach(point -> firstPoints.putIfAbsent(point.rank(), point.call()));
  }

  /** A step as the present run must be given it. */
  ScriptedCheckpoint forThisRun(ScriptedCheckpoint step) {
    long call = step.first() - skipped.getOrDefault(step.rank(), 0L);
    ScriptedCheckpoint passed = moments.get(step.rank());
    long delayMillis =
        step.isTimed() && passed != null && passed.first() == step.first()
            ? Math.max(1, step.delayMillis() - passed.delayMillis())
            : step.delayMillis();
    return ScriptedCheckpoint.afterCall(step.rank(), Math.max(0, call), delayMillis)
        .followedBy(step.then(), step.victim());
  }

  /** What the present run has seen, with the number that the unbroken one had for it. */
  TraceEvent asUnbroken(TraceEvent seen) {
    long call = seen.call() + skipped.getOrDefault(seen.rank(), 0L);
    return new TraceEvent(
        seen.kind(),
        seen.rank(),
        call,
        seen.nanos(),
        seen.checkpoint(),
        seen.site(),
        seen.detail());
  }

  /** Goes on to the run that resumes from this checkpoint. */
  void resumeFrom(CheckTrial.Restore restore) {
    for (TraceEvent cut : restore.cuts()) {
      if (cut.isPoint()) {
        skipped.put(cut.rank(), cut.call() - firstPoints.getOrDefault(cut.rank(), cut.call()));
      }
    }
    restore.causes().reversed().stream()
        .filter(ScriptedCheckpoint::isTimed)
        .forEach(step -> moments.put(step.rank(), step));
  }
}
