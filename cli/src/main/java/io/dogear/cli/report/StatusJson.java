package io.dogear.cli.report;

import com.grack.nanojson.JsonObject;
import io.dogear.ckpt.activity.ThreadActivity;
import io.dogear.recovery.control.JobProgress;
import io.dogear.recovery.control.JobStatus;
import io.dogear.recovery.control.ProcessId;
import io.dogear.store.Checkpoint;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A job's status for programs. Every key is always there, with null for what does not apply. */
final class StatusJson {
  private StatusJson() {}

  static JsonObject of(JobOverview job) {
    JobStatus status = job.status();
    JobProgress progress = job.progress();
    JobProgress.Pending pending = progress == null ? null : progress.pending();
    return JsonObject.builder()
        .value("directory", job.directory().toString())
        .value("command", status.owner().command())
        .value("state", job.state().word())
        .value("detail", job.detail())
        .value("refused", status.refusal().isEmpty() ? null : status.refusal())
        .object("supervisor", of(status.owner().process()))
        .value("elapsedSeconds", progress == null ? null : seconds(progress.elapsed()))
        .value("timeLeftSeconds", progress == null ? null : seconds(progress.timeLeft()))
        .value("restarts", status.counts().restarts())
        .value("protected", job.isProtected())
        .value("atRiskSeconds", progress == null ? null : seconds(progress.atRisk()))
        .value("lastCheckpoint", lastCheckpoint(job))
        .value("lastCopy", lastCopy(job))
        .value(
            "nextCheckpointSeconds", progress == null ? null : seconds(progress.nextCheckpoint()))
        .value("pendingCheckpoint", pending == null ? null : of(pending))
        .value("declined", status.decline().isEmpty() ? null : status.decline())
        .array("ranks", job.ranks().stream().map(StatusJson::of).toList())
        .done();
  }

  private static @Nullable JsonObject lastCheckpoint(JobOverview job) {
    CheckpointFinding point = job.resumePoint();
    Checkpoint checkpoint = job.checkpoint();
    if (point == null) {
      return null;
    }
    JsonObject json =
        JsonObject.builder()
            .value("id", point.number())
            .value("name", point.name())
            .value("committed", checkpoint == null ? null : checkpoint.committedAt().toString())
            .value("ageSeconds", checkpoint == null ? null : seconds(job.age()))
            .value("unrestorable", point.reason())
            .nul("inJobDirectory")
            .nul("local")
            .nul("survives")
            .done();
    if (checkpoint != null) {
      new Whereabouts(checkpoint).addTo(json);
    }
    return json;
  }

  private static @Nullable JsonObject lastCopy(JobOverview job) {
    Checkpoint copied = job.copied();
    return copied == null
        ? null
        : JsonObject.builder()
            .value("id", copied.number())
            .value("ageSeconds", seconds(job.copyAge()))
            .done();
  }

  private static JsonObject of(JobProgress.Pending pending) {
    return JsonObject.builder()
        .value("id", pending.number())
        .value("ageSeconds", seconds(pending.age()))
        .value("phase", pending.phase())
        .array("waitingFor", pending.waitingFor())
        .done();
  }

  private static JsonObject of(JobStatus.RankStatus rank) {
    JsonObject json = of(rank.process());
    json.put("rank", rank.rank());
    json.put("calls", rank.calls());
    json.put("waitingIn", rank.waitingIn());
    json.put("threads", rank.threads().stream().map(StatusJson::of).toList());
    return json;
  }

  private static JsonObject of(ThreadActivity thread) {
    return JsonObject.builder()
        .value("name", thread.thread())
        .value("call", thread.call())
        .value("waitsFor", thread.waitsFor())
        .value("peer", thread.peer())
        .value("tag", thread.tag())
        .value("location", thread.location())
        .value("waitedSeconds", seconds(thread.waited()))
        .done();
  }

  private static JsonObject of(ProcessId process) {
    return JsonObject.builder().value("host", process.host()).value("pid", process.pid()).done();
  }

  private static @Nullable Double seconds(@Nullable Duration time) {
    return time == null ? null : time.toMillis() / 1e3;
  }
}
