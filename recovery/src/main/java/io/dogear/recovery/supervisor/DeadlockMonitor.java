package io.dogear.recovery.supervisor;

import io.dogear.ckpt.activity.DeadlockDetector;
import io.dogear.ckpt.activity.DeadlockDetector.Verdict;
import io.dogear.ckpt.activity.RankActivity;
import io.dogear.ckpt.activity.Standstill;
import io.dogear.ckpt.activity.ThreadActivity;
import io.dogear.recovery.text.Units;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Puts an attempt's reports before the {@link DeadlockDetector}, and describes a deadlock. */
final class DeadlockMonitor {
  private static final int MAX_LINES = 64;

  /** A suspicion that is still unproven this long after the patience delays no checkpoint. */
  private static final long PROOF_NANOS = 10_000_000_000L;

  private final @Nullable Duration patience;

  /** A monitor that waits this long before it believes in a deadlock or, given null, never does. */
  DeadlockMonitor(@Nullable Duration patience) {
    this.patience = patience;
  }

  Verdict judge(Attempt attempt) {
    if (patience == null) {
      return Verdict.RUNNING;
    }
    List<@Nullable Standstill> living = new ArrayList<>();
    for (int rank = 0; rank < attempt.size(); rank++) {
      if (!attempt.hasExited(rank)) {
        living.add(attempt.report(rank).activity().standstill());
      }
    }
    return DeadlockDetector.judge(living, attempt.isEnding(), patience.toNanos());
  }

  /**
   * How long the timer's checkpoint is put off. A checkpoint wakes the threads, and so spoils the
   * proof. And checkpoints of a deadlock would push the useful checkpoints out of the store.
   */
  long timerDelayNanos(Verdict verdict) {
    return patience == null || verdict == Verdict.RUNNING ? 0 : patience.toNanos() + PROOF_NANOS;
  }

  /** Says who waits for whom, and where. Ranks that do the same share a line. */
  static String describe(Attempt attempt) {
    Map<String, List<Integer>> ranksByLine = new LinkedHashMap<>();
    for (int rank = 0; rank < attempt.size(); rank++) {
      for (String line : linesOf(attempt, rank)) {
        ranksByLine.computeIfAbsent(line, _ -> new ArrayList<>()).add(rank);
      }
    }
    StringJoiner text = new StringJoiner("\n  ");
    text.add("deadlock: every thread of every rank waits, and no message is on its way");
    ranksByLine.entrySet().stream()
        .limit(MAX_LINES)
        .forEach(line -> text.add(Units.ranks(line.getValue()) + ": " + line.getKey()));
    if (ranksByLine.size() > MAX_LINES) {
      text.add("and " + Units.count(ranksByLine.size() - MAX_LINES, "more line") + " like these");
    }
    return text.toString();
  }

  private static List<String> linesOf(Attempt attempt, int rank) {
    if (attempt.hasExited(rank)) {
      return List.of("the process has exited");
    }
    RankActivity activity = attempt.report(rank).activity();
    List<String> lines = new ArrayList<>();
    activity.threads().forEach(thread -> lines.add(describe(thread)));
    lines.addAll(activity.remarks());
    String advice = attempt.report(rank).heapAdvice();
    if (advice != null) {
      lines.add(advice);
    }
    return lines.stream().map(line -> line.replaceAll("\\p{Cc}+", " ")).distinct().toList();
  }

  private static String describe(ThreadActivity thread) {
    return "thread '"
        + thread.thread()
        + "' waits"
        + (thread.call() == null ? "" : " in " + thread.call())
        + (thread.waitsFor() == null ? "" : " for " + thread.waitsFor())
        + (thread.location() == null ? "" : ", at " + thread.location());
  }
}
