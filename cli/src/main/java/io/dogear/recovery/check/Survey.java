package io.dogear.recovery.check;

import io.dogear.recovery.control.ScriptedCheckpoint;
import io.dogear.recovery.control.TraceEvent;
import java.util.ArrayList;
import java.util.List;

/**
 * Plans the run that finds out where a job can be saved. That run takes real checkpoints all along,
 * and kills nothing. A timer spreads checkpoints over the time of the run. Others are scripted in
 * calls, where the rank waits for them, so that even the shortest run is covered.
 */
final class Survey {
  /** The timer divides the run into this many parts. */
  static final int SLICES = 20;

  private static final int CALLS_IN_ALL = 24;
  private static final int POINTS = 10;
  private static final long MIN_INTERVAL_MILLIS = 50;

  private Survey() {}

  /** The options of {@code dogear run} for the survey. */
  static String[] options(Timeline unbroken) {
    long millis = Math.max(MIN_INTERVAL_MILLIS, unbroken.lengthNanos / SLICES / 1_000_000);
    return new String[] {
      "-J-D" + TraceEvent.TRACE_CALLS + "=true",
      "-J-D" + TraceEvent.SURVEY + "=true",
      "--every",
      unbroken.isDeclared() ? "never" : millis + "ms"
    };
  }

  static List<ScriptedCheckpoint> steps(Timeline unbroken) {
    List<ScriptedCheckpoint> steps = new ArrayList<>();
    if (unbroken.isDeclared()) {
      List<TraceEvent> points = unbroken.points(0);
      int count = Math.min(POINTS, points.size());
      for (int i = 0; i < count; i++) {
        steps.add(ScriptedCheckpoint.inCall(0, points.get(i * points.size() / count).call()));
      }
      return KillPlan.onAllRanks(steps, unbroken);
    }
    int ranks = unbroken.ranks();
    for (int rank = 0; rank < ranks; rank++) {
      steps.add(ScriptedCheckpoint.inCall(rank, 1));
      long between = unbroken.lastCall(rank) - 2;
      if (between > 0) {
        steps.add(ScriptedCheckpoint.inCall(rank, 2));
      }
      long count = Math.min(between, Math.max(1, CALLS_IN_ALL / ranks));
      for (int i = 0; i < count; i++) {
        // Ranks that keep in step take turns.
        double part = (i + (rank + 0.5) / ranks) / count;
        steps.add(ScriptedCheckpoint.inCall(rank, 2 + (long) (part * between)));
      }
    }
    return steps.stream().distinct().toList();
  }
}
