package io.dogear.recovery.control;

import com.grack.nanojson.JsonObject;
import io.dogear.ckpt.activity.RankActivity;
import io.dogear.ckpt.cut.CutReport;
import io.dogear.ckpt.cut.DeclineReason;
import io.dogear.ckpt.runtime.RankSupervision.Phase;
import io.dogear.recovery.text.Units;
import io.dogear.store.RankReceipt;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * All that one rank has to tell its supervisor. Like {@link SupervisorOrders} it is state and not
 * events, so a reader may miss a version. A setter has the name of its getter. Not thread-safe.
 */
public final class RankReport {
  /** Keeps a report within the space reserved for it. */
  private static final int MAX_TEXT_CHARS = 8000;

  /** Why a rank gave up. */
  public enum Cause {
    /** The program threw or aborted. */
    PROGRAM,
    /** The checkpoint is damaged. */
    CHECKPOINT,
    /** Restoring crashed, which may or may not be the checkpoint's fault. */
    CRASH,
    /** The checkpoint does not fit the program, its files or its settings. */
    REFUSAL,
    /** A fault from outside, which another attempt may not meet. */
    ACCIDENT
  }

  /** The end of a rank; the text continues "rank N ". */
  public record Failure(Cause cause, int code, String text) {}

  /**
   * A rank wants any checkpoint above {@code after}. The rank waits in its call of this number,
   * unless it asks for a {@link ScriptedCheckpoint} that has a delay.
   */
  public record Ask(@Nullable String name, long after, long call, long delayMillis) {
    public Ask(@Nullable String name, long after, long call) {
      this(name, after, call, 0);
    }
  }

  /** A rank's durable share of a checkpoint. */
  public record Share(RankReceipt receipt, CutReport cut) {}

  private final JsonObject json;

  /** The report of a rank that has said nothing yet. */
  public RankReport() {
    this(new JsonObject());
  }

  /** A view of what a control file holds. */
  public RankReport(JsonObject json) {
    this.json = json;
  }

  public JsonObject toJson() {
    return json;
  }

  /** The rank's process, once it has started. */
  public @Nullable ProcessId process() {
    return json.has("process") ? ProcessId.fromJson(json.getObject("process")) : null;
  }

  public void process(ProcessId process) {
    json.put("process", process.toJson());
  }

  public Phase phase() {
    return Json.constant(json, "phase", Phase.values());
  }

  public void phase(Phase phase) {
    json.put("phase", Json.word(phase));
  }

  /** Notes where the program stands, and counts a beat. */
  public void progress(long calls, @Nullable String waitingIn, boolean usesMpi) {
    json.put("beat", beat() + 1);
    json.put("calls", calls);
    json.put("waitingIn", waitingIn);
    json.put("usesMpi", usesMpi);
  }

  /** Grows for as long as the rank's JVM runs Java code and reaches the job directory. */
  public long beat() {
    return json.getLong("beat");
  }

  /** The number of MPI calls since the start of the job. */
  public long calls() {
    return json.getLong("calls");
  }

  /** The call that the rank is blocked in, if any. */
  public @Nullable String waitingIn() {
    return json.getString("waitingIn");
  }

  /** What the rank's threads were last seen to do. */
  public RankActivity activity() {
    return json.has("activity")
        ? ActivityJson.read(json.getObject("activity"))
        : RankActivity.UNKNOWN;
  }

  public void activity(RankActivity activity) {
    json.put("activity", ActivityJson.write(activity));
  }

  /** How much of its checkpoint the rank has read. */
  public long bytesRead() {
    return json.getLong("bytesRead");
  }

  public void bytesRead(long bytes) {
    json.put("bytesRead", bytes);
  }

  /** Notes that the rank's heap, of this size, has been full at some time. */
  public void heapWasFull(long bytes) {
    json.put("fullHeapBytes", bytes);
  }

  /** A sentence that names the option for more memory, if the rank's heap has been full. */
  public @Nullable String heapAdvice() {
    return json.has("fullHeapBytes")
        ? "Its heap of %s has been full; if that is the cause, give it more with -J-Xmx"
            .formatted(Units.bytes(json.getLong("fullHeapBytes")))
        : null;
  }

  public boolean usesMpi() {
    return json.getBoolean("usesMpi");
  }

  /** The rank's latest request for a checkpoint, if any. */
  public @Nullable Ask ask() {
    return json.has("askAfter")
        ? new Ask(
            json.getString("askName"),
            json.getLong("askAfter"),
            json.getLong("askCall"),
            json.getLong("askDelayMillis"))
        : null;
  }

  public void ask(Ask ask) {
    json.put("askName", ask.name());
    json.put("askAfter", ask.after());
    json.put("askCall", ask.call());
    json.put("askDelayMillis", ask.delayMillis());
  }

  /** Why the rank's first try to cut for this checkpoint failed. Only a scripted rank says. */
  public @Nullable String firstObstacle(long number) {
    return json.getLong("obstructed") == number ? json.getString("firstObstacle") : null;
  }

  public void firstObstacle(long number, String reason) {
    json.put("obstructed", number);
    json.put("firstObstacle", reason.substring(0, Math.min(reason.length(), MAX_TEXT_CHARS / 4)));
  }

  /** The newest checkpoint that the rank has cut for, or 0. */
  public long cut() {
    return json.getLong("cut");
  }

  public void cut(long number) {
    json.put("cut", number);
  }

  /** The newest checkpoint that the rank has drained its channels for, or 0. */
  public long drained() {
    return json.getLong("drained");
  }

  public void drained(long number) {
    json.put("drained", number);
  }

  /** The rank's share of this checkpoint, once it is durable. */
  public @Nullable Share saved(long number) {
    if (json.getLong("saved") != number) {
      return null;
    }
    return new Share(
        RankReceipt.fromBytes(HexFormat.of().parseHex(json.getString("receipt"))),
        new CutReport(json.getLong("pauseNanos"), json.getLong("inFlight")));
  }

  public void saved(long number, Share share) {
    json.put("saved", number);
    json.put("receipt", HexFormat.of().formatHex(share.receipt().toBytes()));
    json.put("pauseNanos", share.cut().pauseNanos());
    json.put("inFlight", share.cut().inFlight());
  }

  /** Why the rank declined this checkpoint, if it did. */
  public @Nullable DeclineReason declined(long number) {
    return json.getLong("declined") == number
        ? new DeclineReason(json.getString("declineReason"), json.getBoolean("blamesDisk"))
        : null;
  }

  public void declined(long number, DeclineReason reason) {
    json.put("declined", number);
    json.put("blamesDisk", reason.blamesDisk());
    json.put("declineReason", shorten(reason.text()));
  }

  /** The signal, if any, that told this rank to stop. */
  public int stopSignal() {
    return json.getInt("stopSignal");
  }

  public void stopSignal(int number) {
    json.put("stopSignal", number);
  }

  /** How often the batch system has sent the rank SIGUSR1, which asks for a checkpoint. */
  public int checkpointSignals() {
    return json.getInt("checkpointSignals");
  }

  public void countCheckpointSignal() {
    json.put("checkpointSignals", checkpointSignals() + 1);
  }

  /** Whether the program itself is ending the JVM, whatever its exit code looks like. */
  public boolean isExiting() {
    return json.getBoolean("exiting");
  }

  public void exiting() {
    json.put("exiting", true);
  }

  /** Why the rank gave up, if it did. */
  public @Nullable Failure failure() {
    if (!json.has("cause")) {
      return null;
    }
    Cause cause = Json.constant(json, "cause", Cause.values());
    return new Failure(cause, json.getInt("code"), json.getString("failure"));
  }

  /** Sets {@link #failure()}, unless there was an earlier one. */
  public void failure(Failure failure) {
    json.putIfAbsent("cause", Json.word(failure.cause()));
    json.putIfAbsent("code", failure.code());
    json.putIfAbsent("failure", shorten(failure.text()));
  }

  /** The rank whose report {@linkplain #carry carries} this rank's, or -1. */
  public int relay() {
    return json.getInt("relay", -1);
  }

  public void relay(int rank) {
    json.put("relay", rank);
  }

  /** The report of another rank of the same host, if this report carries it. */
  public @Nullable RankReport carried(int rank) {
    JsonObject report = json.getObject(carriedKey(rank));
    return report == null ? null : new RankReport(report);
  }

  public void carry(int rank, RankReport report) {
    json.put(carriedKey(rank), report.json);
  }

  private static String carriedKey(int rank) {
    return "rank-".concat(Integer.toString(rank));
  }

  /** Keeps both ends, since a stack trace closes with its root cause. */
  private static String shorten(String text) {
    int half = MAX_TEXT_CHARS / 2;
    return text.length() <= MAX_TEXT_CHARS
        ? text
        : text.substring(0, half) + "\n\t[...]\n" + text.substring(text.length() - half);
  }
}
