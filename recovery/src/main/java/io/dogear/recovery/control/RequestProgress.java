package io.dogear.recovery.control;

import com.grack.nanojson.JsonObject;
import org.jspecify.annotations.Nullable;

/**
 * How far an {@link OperatorRequest} has come.
 *
 * @param number the checkpoint's, or 0 if none has begun
 */
public record RequestProgress(Result result, long number, String text) {
  /** Why a checkpoint fails that the end of the job overtakes. */
  public static final String FINISHING = "the job is finishing";

  /** Whether the checkpoint is durable. */
  public enum Result {
    PENDING,
    COMMITTED,
    FAILED
  }

  public JsonObject toJson() {
    return JsonObject.builder()
        .value("result", Json.word(result))
        .value("number", number)
        .value("message", text)
        .done();
  }

  /** The answer in a control file, if there is one yet. */
  public static @Nullable RequestProgress read(ControlFile control) {
    JsonObject json = control.poll();
    if (json == null || !json.has("result")) {
      return null;
    }
    Result result = Json.constant(json, "result", Result.values());
    return new RequestProgress(result, json.getLong("number"), json.getString("message"));
  }
}
