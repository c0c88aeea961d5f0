package io.dogear.recovery.control;

import com.grack.nanojson.JsonObject;
import io.dogear.ckpt.clock.JobClock;
import io.dogear.messaging.dialect.ArgumentConvention;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What all ranks of an attempt are to do.
 *
 * @param work the directory of the attempt's epoch, for drafts of checkpoints
 * @param checkpoint the directory of the checkpoint to resume, if any
 * @param output the directory that the launcher sends the ranks' output to, if any
 * @param local what to do with the hosts' own disks, if anything
 */
public record AttemptSpec(
    ProgramInvocation program,
    ArgumentConvention convention,
    JobClock clock,
    int ranks,
    JobFiles job,
    Path work,
    @Nullable Path checkpoint,
    @Nullable Path output,
    List<ScriptedCheckpoint> script,
    Lease lease,
    @Nullable LocalSpec local) {

  JsonObject toJson() {
    List<String> steps = new ArrayList<>();
    for (ScriptedCheckpoint step : script) {
      steps.add(step.toString());
    }
    return JsonObject.builder()
        .object("program", program.toJson())
        .value("convention", Json.word(convention))
        .value("jobNanos", clock.jobNanos())
        .value("hostNanos", clock.hostNanos())
        .value("wallNanos", clock.wallNanos())
        .value("ranks", ranks)
        .value("job", job.directory().toString())
        .value("work", work.toString())
        .value("checkpoint", Json.text(checkpoint))
        .value("output", Json.text(output))
        .array("script", steps)
        .value("leaseMillis", lease.length().toMillis())
        .value("local", local == null ? null : local.toJson())
        .done();
  }

  /** Reads what {@link AttemptFiles#create} wrote. */
  public static AttemptSpec fromJson(JsonObject json) {
    List<ScriptedCheckpoint> script = new ArrayList<>();
    for (String step : Json.strings(json, "script")) {
      script.add(ScriptedCheckpoint.parse(step));
    }
    return new AttemptSpec(
        ProgramInvocation.fromJson(json.getObject("program")),
        Json.constant(json, "convention", ArgumentConvention.values()),
        new JobClock(
            json.getLong("jobNanos"), json.getLong("hostNanos"), json.getLong("wallNanos")),
        json.getInt("ranks"),
        new JobFiles(Path.of(json.getString("job"))),
        Path.of(json.getString("work")),
        Json.path(json, "checkpoint"),
        Json.path(json, "output"),
        script,
        new Lease(Duration.ofMillis(json.getLong("leaseMillis"))),
        LocalSpec.fromJson(json.getObject("local")));
  }
}
