package io.dogear.recovery.control;

import com.grack.nanojson.JsonArray;
import com.grack.nanojson.JsonObject;
import io.dogear.ckpt.activity.ThreadActivity;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a supervisor last said about its job. It rewrites this every {@link Lease#BEAT}, which is
 * its lease on the job directory.
 *
 * @param time by the supervisor's clock
 * @param detail why the job is in this state, or ""
 * @param decline why the latest checkpoint was given up, or "" if it was not
 * @param progress null in a status of the first release
 * @param refusal why a later command was refused, which left the job as this status says, or ""
 */
public record JobStatus(
    Owner owner,
    long epoch,
    Instant time,
    State state,
    String detail,
    List<RankStatus> ranks,
    Counts counts,
    String decline,
    @Nullable JobProgress progress,
    String refusal) {

  /** A status with no times. */
  public JobStatus(
      Owner owner,
      long epoch,
      Instant time,
      State state,
      String detail,
      List<RankStatus> ranks,
      Counts counts,
      String decline) {
    this(owner, epoch, time, state, detail, ranks, counts, decline, null, "");
  }

  /** This status again, as a command that has claimed an epoch and has been refused leaves it. */
  public JobStatus afterRefusal(long claimedEpoch, String reason) {
    State left = state.isOver() ? state : State.DEAD;
    return new JobStatus(
        owner, claimedEpoch, time, left, detail, List.of(), counts, decline, progress, reason);
  }

  public enum State {
    STARTING,
    RUNNING,
    CHECKPOINTING,
    RESTARTING,
    STOPPING,
    STOPPED,
    FINISHED,
    FAILED,
    /** The supervisor went away without a word. Only a reader or a successor can conclude this. */
    DEAD;

    /** Whether no supervisor is at work. */
    public boolean isOver() {
      return compareTo(STOPPED) >= 0;
    }

    /** The name that users see. */
    public String word() {
      return Json.word(this);
    }
  }

  /**
   * One run of the supervisor.
   *
   * @param job the job directory as that process sees it
   * @param scratch its directory on its own host
   * @param command the program with its arguments and rank count
   */
  public record Owner(
      String token, ProcessId process, Path job, Path scratch, Lease lease, String command) {}

  /** One rank that has started. */
  public record RankStatus(
      int rank,
      ProcessId process,
      long calls,
      @Nullable String waitingIn,
      List<ThreadActivity> threads) {}

  /** What has happened under this supervisor. */
  public record Counts(long restarts, long committed, long declined) {}

  /** The beat makes each write differ from the one before. */
  public JsonObject toJson(long beat) {
    JsonArray rankArray = new JsonArray();
    for (RankStatus rank : ranks) {
      JsonObject json = rank.process.toJson();
      json.put("rank", rank.rank);
      json.put("calls", rank.calls);
      json.put("waitingIn", rank.waitingIn);
      json.put("threads", ActivityJson.write(rank.threads));
      rankArray.add(json);
    }
    return JsonObject.builder()
        .value("beat", beat)
        .value("token", owner.token)
        .object("process", owner.process.toJson())
        .value("job", owner.job.toString())
        .value("scratch", owner.scratch.toString())
        .value("leaseMillis", owner.lease.length().toMillis())
        .value("command", owner.command)
        .value("epoch", epoch)
        .value("timeMillis", time.toEpochMilli())
        .value("state", state.word())
        .value("detail", detail)
        .array("ranks", rankArray)
        .value("restarts", counts.restarts)
        .value("committed", counts.committed)
        .value("declined", counts.declined)
        .value("decline", decline)
        .value("progress", progress == null ? null : progress.toJson())
        .value("refusal", refusal)
        .done();
  }

  /** The status in a job directory, if there is a whole one. */
  public static @Nullable JobStatus read(JobFiles job) {
    JsonObject json = job.status().readSettled();
    if (json == null) {
      return null;
    }
    List<RankStatus> ranks = new ArrayList<>();
    for (Object element : json.getArray("ranks")) {
      JsonObject rank = (JsonObject) element;
      ranks.add(
          new RankStatus(
              rank.getInt("rank"),
              ProcessId.fromJson(rank),
              rank.getLong("calls"),
              rank.getString("waitingIn"),
              ActivityJson.readThreads(rank)));
    }
    return new JobStatus(
        new Owner(
            json.getString("token"),
            ProcessId.fromJson(json.getObject("process")),
            Path.of(json.getString("job")),
            Path.of(json.getString("scratch")),
            new Lease(Duration.ofMillis(json.getLong("leaseMillis"))),
            json.getString("command")),
        json.getLong("epoch"),
        Instant.ofEpochMilli(json.getLong("timeMillis")),
        Json.constant(json, "state", State.values()),
        json.getString("detail"),
        ranks,
        new Counts(json.getLong("restarts"), json.getLong("committed"), json.getLong("declined")),
        json.getString("decline"),
        json.get("progress") instanceof JsonObject progress ? JobProgress.fromJson(progress) : null,
        json.getString("refusal", ""));
  }

  /**
   * Whether the supervisor that wrote this is still at work in that directory. For one on another
   * host this waits for its next beat, or for as long as its lease, and so compares no clocks.
   */
  public boolean isLive(JobFiles job) {
    if (state.isOver()) {
      return false;
    }
    if (!owner.process.isHere()) {
      return owner.lease.isRenewedIn(job.status());
    }
    // A copy of a job directory has the status of the original.
    return owner.process.isAlive()
        && (job.isSameAs(new JobFiles(owner.job)) || Lease.SHORTEST.isRenewedIn(job.status()));
  }
}
