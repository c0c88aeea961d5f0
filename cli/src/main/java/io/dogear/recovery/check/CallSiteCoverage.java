package io.dogear.recovery.check;

import io.dogear.recovery.control.ScriptedCheckpoint;
import io.dogear.recovery.control.TraceEvent;
import io.dogear.recovery.text.Units;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Says at which of a program's call sites, and where between them, a rank was saved and restored.
 */
final class CallSiteCoverage {
  private static final int SHOWN = 8;

  private CallSiteCoverage() {}

  static String of(List<TraceEvent> calls, CheckTrial trial) {
    Map<String, Integer> restores = new LinkedHashMap<>();
    calls.forEach(call -> restores.put(call.site(), 0));
    Map<String, Integer> between = new LinkedHashMap<>();
    for (CheckTrial.Restore restore : trial.restores) {
      for (TraceEvent cut : restore.cuts()) {
        (cut.isInCall() ? restores : between).merge(cut.site(), 1, Integer::sum);
      }
    }
    StringJoiner lines = new StringJoiner("\n");
    lines.add(
        "%s, %d with messages in flight. Ranks were restored at %d of %s:"
            .formatted(
                Units.count(trial.restores.size(), "restore"),
                trial.restores.stream().filter(restore -> restore.inFlight() > 0).count(),
                restores.values().stream().filter(count -> count > 0).count(),
                Units.count(restores.size(), "call site")));
    restores.forEach((site, count) -> lines.add("%5d  %s".formatted(count, site)));
    if (!between.isEmpty()) {
      lines.add("Ranks were also restored between their calls:");
      between.forEach((site, count) -> lines.add("%5d  %s".formatted(count, site)));
    }
    trial.declines().forEach(reason -> lines.add("A checkpoint was declined: " + reason));
    List<ScriptedCheckpoint> untested =
        Stream.concat(trial.missed().stream(), trial.untaken.stream()).toList();
    for (boolean timed : List.of(false, true)) {
      List<String> positions =
          untested.stream()
              .filter(step -> step.isTimed() == timed)
              .map(ScriptedCheckpoint::position)
              .toList();
      if (!positions.isEmpty()) {
        lines.add(
            "These %s never came, or could not be saved: %s"
                .formatted(timed ? "moments" : "calls", some(positions)));
      }
    }
    return lines.toString();
  }

  /** The first few of a list. */
  static String some(List<?> all) {
    String first = all.stream().limit(SHOWN).map(String::valueOf).collect(Collectors.joining(", "));
    return all.size() > SHOWN ? first + " and " + (all.size() - SHOWN) + " more" : first;
  }
}
