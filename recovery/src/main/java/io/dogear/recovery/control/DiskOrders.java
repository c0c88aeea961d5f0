package io.dogear.recovery.control;

import com.grack.nanojson.JsonObject;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the supervisor wants of the keepers of the hosts' disks. Like {@link SupervisorOrders}, it
 * is state rather than events.
 *
 * @param protect the newest draft that is to get its parity, or 0
 * @param copyDraft the newest draft that is to be copied to the job directory before its commit
 * @param copy the committed checkpoint that is to be copied now, if any
 * @param keep the checkpoints' directories that stay on the disks
 * @param settled this attempt's drafts with higher numbers stay too
 */
public record DiskOrders(
    long protect, long copyDraft, @Nullable Copy copy, List<String> keep, long settled) {
  /**
   * A copy to the job directory.
   *
   * @param base an earlier copy that may have some of the files, if any
   */
  public record Copy(Path checkpoint, Path target, @Nullable Path base) {
    public JsonObject toJson() {
      return JsonObject.builder()
          .value("checkpoint", checkpoint.toString())
          .value("target", target.toString())
          .value("base", Json.text(base))
          .done();
    }

    public static Copy fromJson(JsonObject json) {
      return new Copy(
          Path.of(json.getString("checkpoint")),
          Path.of(json.getString("target")),
          Json.path(json, "base"));
    }
  }

  public JsonObject toJson() {
    return JsonObject.builder()
        .value("protect", protect)
        .value("copyDraft", copyDraft)
        .value("copy", copy == null ? null : copy.toJson())
        .array("keep", keep)
        .value("settled", settled)
        .done();
  }

  /** Gives null until the supervisor has written its first orders. */
  public static @Nullable DiskOrders fromJson(@Nullable JsonObject json) {
    if (json == null || json.isEmpty()) {
      return null;
    }
    JsonObject copy = json.getObject("copy");
    return new DiskOrders(
        json.getLong("protect"),
        json.getLong("copyDraft"),
        copy == null ? null : Copy.fromJson(copy),
        Json.strings(json, "keep"),
        json.getLong("settled"));
  }
}
