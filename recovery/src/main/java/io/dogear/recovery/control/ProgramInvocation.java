package io.dogear.recovery.control;

import com.grack.nanojson.JsonObject;
import io.dogear.ckpt.runtime.MpiProgramHost;
import io.dogear.image.loader.Program;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A program as the user named it.
 *
 * @param classPath the class path, or the jar if there is no main class
 * @param mainClass null for the one in the jar's manifest
 * @param copy the directory of the job's copy of the class path, if it has one
 */
public record ProgramInvocation(
    String classPath, @Nullable String mainClass, List<String> arguments, @Nullable Path copy) {
  /** A program that is read from its class path. */
  public ProgramInvocation(String classPath, @Nullable String mainClass, List<String> arguments) {
    this(classPath, mainClass, arguments, null);
  }

  /** Finds the program, and loads none of it. */
  public Program locate() {
    if (copy != null && mainClass != null) {
      return Program.inCopy(copy, mainClass, arguments, MpiProgramHost.INSTANCE);
    }
    return mainClass == null
        ? Program.inJar(Path.of(classPath), arguments, MpiProgramHost.INSTANCE)
        : Program.onClassPath(classPath, mainClass, arguments, MpiProgramHost.INSTANCE);
  }

  JsonObject toJson() {
    return JsonObject.builder()
        .value("classPath", classPath)
        .value("mainClass", mainClass)
        .array("arguments", arguments)
        .value("copy", Json.text(copy))
        .done();
  }

  static ProgramInvocation fromJson(JsonObject json) {
    return new ProgramInvocation(
        json.getString("classPath"),
        json.getString("mainClass"),
        Json.strings(json, "arguments"),
        Json.path(json, "copy"));
  }
}
