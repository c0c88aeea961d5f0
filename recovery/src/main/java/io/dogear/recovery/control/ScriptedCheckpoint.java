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
 * @param victim the rank that {@link Then#KILL} kills
 */
public record ScriptedCheckpoint(int rank, long first, long last, Then then, int victim) {
  /** What happens once the checkpoint has committed. */
  public enum Then {
    CONTINUE,
    STOP,
    KILL
  }

  /** Reads {@code RANK:CALL[-[LAST]][:continue|stop|kill[=RANK]]}. */
  public static ScriptedCheckpoint parse(String text) {
    Matcher step =
        Pattern.compile(
                "(\\d{1,9}):([1-9]\\d{0,17})(-(\\d{1,18})?)?"
                    + "(?::(continue|stop|kill)(?:(?<=kill)=(\\d{1,9}))?)?")
            .matcher(text.strip().toLowerCase(Locale.ROOT));
    if (!step.matches()) {
      throw new IllegalArgumentException(
          "'" + text + "' is not a step such as 0:17, 0:17:stop, 1:5-9:kill or 0:17:kill=1");
    }
    int rank = Integer.parseInt(step.group(1));
    long first = Long.parseLong(step.group(2));
    long openEnd = step.group(3) == null ? first : Long.MAX_VALUE / 10;
    long last = step.group(4) == null ? openEnd : Long.parseLong(step.group(4));
    if (last < first) {
      throw new IllegalArgumentException("the calls in '" + text + "' run backwards");
    }
    return new ScriptedCheckpoint(
        rank,
        first,
        last,
        step.group(5) == null
            ? Then.CONTINUE
            : Then.valueOf(step.group(5).toUpperCase(Locale.ROOT)),
        step.group(6) == null ? rank : Integer.parseInt(step.group(6)));
  }

  /** The first step of a script that covers this call, if any. */
  public static @Nullable ScriptedCheckpoint find(
      List<ScriptedCheckpoint> script, int rank, long call) {
    for (ScriptedCheckpoint step : script) {
      if (step.rank == rank && step.first <= call && call <= step.last) {
        return step;
      }
    }
    return null;
  }

  /** The text that {@link #parse} reads. */
  @Override
  public String toString() {
    String action = Json.word(then) + (then == Then.KILL ? "=" + victim : "");
    return rank + ":" + first + "-" + last + ":" + action;
  }
}
