package io.dogear.recovery.control;

import com.grack.nanojson.JsonObject;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * What an attempt's ranks are to do with their hosts' own disks.
 *
 * @param root the job's directory on each disk
 * @param writes whether new checkpoints go there
 * @param mustExist whether the ranks refuse to start if no host has the user's directory
 * @param restores whether the resumed checkpoint is read from the disks
 */
public record LocalSpec(Path root, boolean writes, boolean mustExist, boolean restores) {
  JsonObject toJson() {
    return JsonObject.builder()
        .value("root", root.toString())
        .value("writes", writes)
        .value("mustExist", mustExist)
        .value("restores", restores)
        .done();
  }

  static @Nullable LocalSpec fromJson(@Nullable JsonObject json) {
    return json == null
        ? null
        : new LocalSpec(
            Path.of(json.getString("root")),
            json.getBoolean("writes"),
            json.getBoolean("mustExist"),
            json.getBoolean("restores"));
  }
}
