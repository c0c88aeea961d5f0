package io.dogear.cli.report;

import com.grack.nanojson.JsonArray;
import com.grack.nanojson.JsonObject;
import io.dogear.base.failure.RestartRefusedException;
import io.dogear.recovery.control.JobFiles;
import io.dogear.recovery.control.JobStatus;
import io.dogear.recovery.control.ProcessId;
import io.dogear.recovery.text.Units;
import io.dogear.store.Checkpoint;
import io.dogear.store.JobStore;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A job as {@code dogear status} sees it.
 *
 * @param state what the supervisor said, unless it has died since
 * @param checkpoint the one that the job would resume from
 * @param age of that checkpoint
 * @param obstacle why the job's files would refuse a restart from that checkpoint
 */
record JobOverview(
    Path directory,
    JobStatus status,
    JobStatus.State state,
    @Nullable Checkpoint checkpoint,
    Duration age,
    @Nullable String obstacle) {
  static JobOverview of(JobStore store) {
    JobFiles job = new JobFiles(store.directory());
    JobStatus status = JobStatus.read(job);
    if (status == null) {
      throw new RestartRefusedException(
          job.directory() + " has no readable status; 'dogear list' shows its checkpoints");
    }
    boolean live = status.isLive(job);
    JobStatus.State state = live || status.state().isOver() ? status.state() : JobStatus.State.DEAD;
    Checkpoint checkpoint = store.newestResumable();
    // The supervisor's clock dated the checkpoint, and this host's may disagree with it.
    Instant now = live && !status.owner().process().isHere() ? status.time() : Instant.now();
    Duration age =
        checkpoint == null ? Duration.ZERO : Duration.between(checkpoint.committedAt(), now);
    return new JobOverview(
        job.directory(),
        status,
        state,
        checkpoint,
        age.isNegative() ? Duration.ZERO : age,
        checkpoint == null ? null : new FileObstacles(job, live).obstacle(checkpoint));
  }

  List<JobStatus.RankStatus> ranks() {
    return state.isOver() ? List.of() : status.ranks();
  }

  private String detail() {
    return state == JobStatus.State.DEAD
        ? "its supervisor is gone; run the command again to resume"
        : status.detail();
  }

  void print(PrintWriter out) {
    ProcessId supervisor = status.owner().process();
    line(out, "Job", status.owner().command());
    line(
        out,
        "State",
        state.word() + (detail().isEmpty() ? "" : ": " + detail().lines().findFirst().orElse("")));
    line(out, "Supervisor", "process " + supervisor.pid() + " on " + supervisor.host());
    line(out, "Restarts", Long.toString(status.counts().restarts()));
    line(out, "Checkpoint", checkpoint == null ? "none to resume from" : describe(checkpoint));
    if (!status.decline().isEmpty()) {
      line(out, "Declined", status.decline());
    }
    if (!ranks().isEmpty()) {
      Table table = new Table("RANK", "HOST", "PID", "CALLS", "WAITING IN");
      for (JobStatus.RankStatus rank : ranks()) {
        table.row(
            rank.rank(),
            rank.process().host(),
            rank.process().pid(),
            rank.calls(),
            rank.waitingIn());
      }
      out.println();
      table.print(out);
    }
  }

  private String describe(Checkpoint last) {
    return last.number()
        + (last.name() == null ? "" : " (" + last.name() + ")")
        + ", "
        + Units.duration(age)
        + " old"
        + (obstacle == null ? "" : ", unrestorable: " + obstacle);
  }

  private static void line(PrintWriter out, String label, String text) {
    out.printf("%-12s%s%n", label + ":", Table.plain(text));
  }

  JsonObject toJson() {
    JsonArray ranks = new JsonArray();
    for (JobStatus.RankStatus rank : ranks()) {
      JsonObject json = toJson(rank.process());
      json.put("rank", rank.rank());
      json.put("calls", rank.calls());
      json.put("waitingIn", rank.waitingIn());
      ranks.add(json);
    }
    JsonObject last =
        checkpoint == null
            ? null
            : JsonObject.builder()
                .value("id", checkpoint.number())
                .value("name", checkpoint.name())
                .value("committed", checkpoint.committedAt().toString())
                .value("ageSeconds", age.toMillis() / 1e3)
                .value("unrestorable", obstacle)
                .done();
    return JsonObject.builder()
        .value("directory", directory.toString())
        .value("command", status.owner().command())
        .value("state", state.word())
        .value("detail", detail())
        .object("supervisor", toJson(status.owner().process()))
        .value("restarts", status.counts().restarts())
        .value("lastCheckpoint", last)
        .value("declined", status.decline().isEmpty() ? null : status.decline())
        .array("ranks", ranks)
        .done();
  }

  private static JsonObject toJson(ProcessId process) {
    return JsonObject.builder().value("host", process.host()).value("pid", process.pid()).done();
  }
}
