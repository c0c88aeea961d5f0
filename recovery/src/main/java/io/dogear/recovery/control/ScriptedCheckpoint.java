package io.dogear.recovery.control;

import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A scripted checkpoint: a rank cuts exactly in each of its calls from {@code first} to {@code
 * last}. Calls count from 1 at the start of the job, and a resumed rank skips those up to the one
 * that it was saved in.
 *
 * <p>A step with a delay names a moment and no call: the rank asks for one checkpoint that long
 * after its call {@code first} began, whatever the rank is doing by then. Call 0 is the program's
 * start. If the rank was saved in or just after that call, the delay counts from the restart.
 *
 * @param victim the rank that {@link Then#KILL} kills
 */
public record ScriptedCheckpoint(
    int rank, long first, long last, long delayMillis, Then then, int victim) {
  /** Why a declared rank declines a checkpoint that was asked for after its last point. */
  public static final String NO_LATER_POINT =
      "it came to MPI.Finalize without passing another checkpoint point";

  private static final String SYNTAX =
      "(?<rank>\\d{1,9}):(?<first>\\d{1,18})"
          + "(?:(?<range>-(?<last>\\d{1,18})?)|\\+(?<delay>\\d{1,9}(?:\\.\\d+)?)(?<unit>ms|s))?"
          + "(?::(?<then>continue|stop|kill)(?:(?<=kill)=(?<victim>\\d{1,9}))?)?";

  /** What happens once the checkpoint has committed. */
  public enum Then {
    CONTINUE,
    STOP,
    KILL
  }

  /** A step in one call. */
  public static ScriptedCheckpoint inCall(int rank, long call) {
    return afterCall(rank, call, 0);
  }

  /** A step at a moment after a call. */
  public static ScriptedCheckpoint afterCall(int rank, long call, long delayMillis) {
    return new ScriptedCheckpoint(rank, call, call, delayMillis, Then.CONTINUE, rank);
  }

  /** This step, with another action after its checkpoint. */
  public ScriptedCheckpoint followedBy(Then action, int killed) {
    return new ScriptedCheckpoint(rank, first, last, delayMillis, action, killed);
  }

  /** Whether the step names a moment, and no call. */
  public boolean isTimed() {
    return delayMillis > 0;
  }

  /** Reads {@code RANK:CALL[-[LAST]|+DELAY][:continue|stop|kill[=RANK]]}. */
  public static ScriptedCheckpoint parse(String text) {
    Matcher step = Pattern.compile(SYNTAX).matcher(text.strip().toLowerCase(Locale.ROOT));
    if (!step.matches() || (Long.parseLong(step.group("first")) == 0 && delayOf(step) == 0)) {
      throw new IllegalArgumentException(
          "'%s' is not a step such as 0:17, 0:17:stop, 1:5-9:kill, 0:17:kill=1 or 0:17+2s:kill"
              .formatted(text));
    }
    int rank = Integer.parseInt(step.group("rank"));
    long first = Long.parseLong(step.group("first"));
    long openEnd = step.group("range") == null ? first : Long.MAX_VALUE / 10;
    long last = step.group("last") == null ? openEnd : Long.parseLong(step.group("last"));
    if (last < first) {
      throw new IllegalArgumentException("the calls in '" + text + "' run backwards");
    }
    String then = step.group("then");
    return new ScriptedCheckpoint(
        rank,
        first,
        last,
        delayOf(step),
        then == null ? Then.CONTINUE : Then.valueOf(then.toUpperCase(Locale.ROOT)),
        step.group("victim") == null ? rank : Integer.parseInt(step.group("victim")));
  }

  private static long delayOf(Matcher step) {
    String delay = step.group("delay");
    return delay == null
        ? 0
        : (long) Math.ceil(Double.parseDouble(delay) * ("s".equals(step.group("unit")) ? 1000 : 1));
  }

  /** The first step of a script that covers this call and has this delay, if any. */
  public static @Nullable ScriptedCheckpoint find(
      List<ScriptedCheckpoint> script, int rank, long call, long delayMillis) {
    for (ScriptedCheckpoint step : script) {
      if (step.rank == rank
          && step.first <= call
          && call <= step.last
          && step.delayMillis == delayMillis) {
        return step;
      }
    }
    return null;
  }

  /** Whether the text of a decline says only that the checkpoint was asked for too late. */
  public static boolean cameTooLate(String decline) {
    return decline.endsWith(RequestProgress.FINISHING) || decline.endsWith(NO_LATER_POINT);
  }

  /** Where the step begins, such as {@code 0:17} or {@code 0:17+250ms}. */
  public String position() {
    return rank + ":" + first + (isTimed() ? "+" + delayMillis + "ms" : "");
  }

  /** The text that {@link #parse} reads. */
  @Override
  public String toString() {
    String action = Json.word(then) + (then == Then.KILL ? "=" + victim : "");
    return position() + (isTimed() ? "" : "-" + last) + ":" + action;
  }
}
