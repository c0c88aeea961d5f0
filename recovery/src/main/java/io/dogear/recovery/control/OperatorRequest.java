package io.dogear.recovery.control;

import com.grack.nanojson.JsonObject;
import org.jspecify.annotations.Nullable;

/**
 * An operator's wish for a checkpoint. The operator makes its slot and removes it; in between, the
 * supervisor overwrites it with one {@link RequestProgress} after another.
 *
 * @param supervisor the {@link JobStatus.Owner#token} of the one that is meant, so that no later
 *     one acts on it
 */
public record OperatorRequest(String supervisor, @Nullable String name, boolean stop) {
  /** The form that is kept in a slot. */
  public JsonObject toJson() {
    return JsonObject.builder()
        .value("supervisor", supervisor)
        .value("name", name)
        .value("stop", stop)
        .done();
  }

  /** The request in a slot, unless it has been taken up. */
  public static @Nullable OperatorRequest read(ControlFile slot) {
    JsonObject json = slot.poll();
    return json == null || !json.has("supervisor")
        ? null
        : new OperatorRequest(
            json.getString("supervisor"), json.getString("name"), json.getBoolean("stop"));
  }
}
