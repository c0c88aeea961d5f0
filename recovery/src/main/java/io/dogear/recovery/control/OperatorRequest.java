package io.dogear.recovery.control;

import com.grack.nanojson.JsonObject;
import org.jspecify.annotations.Nullable;

/**
 * An operator's request for a checkpoint. The operator makes its control file and removes it; in
 * between, the supervisor overwrites it with one {@link RequestProgress} after another.
 *
 * @param supervisor the {@link JobStatus.Owner#token} of the supervisor that is meant, so that no
 *     later one acts on the request
 */
public record OperatorRequest(String supervisor, @Nullable String name, boolean stop) {
  public JsonObject toJson() {
    return JsonObject.builder()
        .value("supervisor", supervisor)
        .value("name", name)
        .value("stop", stop)
        .done();
  }

  /** The request in a control file, unless it has been taken up. */
  public static @Nullable OperatorRequest read(ControlFile control) {
    JsonObject json = control.poll();
    return json == null || !json.has("supervisor")
        ? null
        : new OperatorRequest(
            json.getString("supervisor"), json.getString("name"), json.getBoolean("stop"));
  }
}
