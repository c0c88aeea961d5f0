package io.dogear.recovery.control;

import com.grack.nanojson.JsonArray;
import com.grack.nanojson.JsonObject;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The times of a job, as of its {@link JobStatus#time}.
 *
 * @param elapsed since the command began
 * @param atRisk the running time that a failure would undo, or null while no ranks run
 * @param nextCheckpoint until the timer starts a checkpoint, or null if it is not set
 * @param timeLeft until the time limit, or null if there is none
 */
public record JobProgress(
    Duration elapsed,
    @Nullable Duration atRisk,
    @Nullable Duration nextCheckpoint,
    @Nullable Duration timeLeft,
    @Nullable Pending pending) {

  /**
   * A checkpoint that is under way.
   *
   * @param phase {@code cut}, {@code drain}, {@code write} or {@code commit}
   * @param waitingFor the ranks that have not ended that phase
   * @param text the same in words
   */
  public record Pending(
      long number, Duration age, String phase, List<Integer> waitingFor, String text) {}

  JsonObject toJson() {
    JsonObject json = new JsonObject();
    json.put("elapsed", elapsed.toMillis());
    json.put("atRisk", Json.millis(atRisk));
    json.put("next", Json.millis(nextCheckpoint));
    json.put("left", Json.millis(timeLeft));
    if (pending != null) {
      json.put("number", pending.number);
      json.put("age", pending.age.toMillis());
      json.put("phase", pending.phase);
      json.put("waitingFor", new JsonArray(pending.waitingFor));
      json.put("text", pending.text);
    }
    return json;
  }

  static JobProgress fromJson(JsonObject json) {
    return new JobProgress(
        Objects.requireNonNull(Json.duration(json, "elapsed")),
        Json.duration(json, "atRisk"),
        Json.duration(json, "next"),
        Json.duration(json, "left"),
        !json.has("number")
            ? null
            : new Pending(
                json.getLong("number"),
                Objects.requireNonNull(Json.duration(json, "age")),
                json.getString("phase"),
                json.getArray("waitingFor").stream().map(Integer.class::cast).toList(),
                json.getString("text")));
  }
}
