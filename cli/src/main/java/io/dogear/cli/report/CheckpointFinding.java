package io.dogear.cli.report;

import com.grack.nanojson.JsonArray;
import com.grack.nanojson.JsonObject;
import io.dogear.base.failure.DamagedDataException;
import io.dogear.base.failure.RestartRefusedException;
import io.dogear.store.Checkpoint;
import io.dogear.store.CheckpointEntry;
import io.dogear.store.JobStore;
import java.io.UncheckedIOException;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What a look at one checkpoint showed.
 *
 * @param checkpoint null if its manifest can't be read
 * @param status ok, damaged, bad (it failed to restore), unrestorable (the job's files would refuse
 *     it) or unreadable (by this release, by this user, or for a fault of the disk)
 */
record CheckpointFinding(
    long number,
    @Nullable String name,
    @Nullable Checkpoint checkpoint,
    String status,
    @Nullable String reason) {

  /** Checks all of a job's checkpoints, and those that it should have, oldest first. */
  static List<CheckpointFinding> ofAll(JobStore store, Consumer<Checkpoint> check) {
    List<CheckpointFinding> findings = new ArrayList<>();
    FileObstacles files = FileObstacles.of(store);
    for (CheckpointEntry entry : expected(store).values()) {
      CheckpointFinding finding = of(entry, check).withFiles(files);
      // A running job may have pruned it while it was being read.
      if (finding.isOk()) {
        findings.add(finding);
      } else if (expected(store).containsKey(entry.number())) {
        // Or the job may have copied it, and deleted its local files.
        Checkpoint seen = finding.checkpoint;
        boolean hasMoved = seen != null && !seen.isInJobDirectory() && !entry.isLocalOnly();
        findings.add(hasMoved ? of(entry, check).withFiles(files) : finding);
      }
    }
    return findings;
  }

  /**
   * The checkpoint that {@code dogear run} would try, or null if it has none. Like that command,
   * this passes over damaged and bad checkpoints, and stops at any other.
   */
  static @Nullable CheckpointFinding resumePoint(JobStore store, FileObstacles files) {
    for (CheckpointEntry entry : store.resumable()) {
      CheckpointFinding finding = of(entry, _ -> {}).withFiles(files);
      if (!finding.isPassedOver()) {
        return finding;
      }
    }
    return null;
  }

  /** The same checkpoint as {@link #resumePoint}, among the findings of {@link #ofAll}. */
  static @Nullable CheckpointFinding resumePoint(JobStore store, List<CheckpointFinding> all) {
    return store.resumable().stream()
        .flatMap(entry -> all.stream().filter(finding -> finding.number == entry.number()))
        .filter(finding -> !finding.isPassedOver())
        .findFirst()
        .orElse(null);
  }

  boolean isPassedOver() {
    return status.equals("damaged") || status.equals("bad");
  }

  private static SortedMap<Long, CheckpointEntry> expected(JobStore store) {
    SortedMap<Long, CheckpointEntry> entries = new TreeMap<>();
    store.resumable().forEach(entry -> entries.put(entry.number(), entry));
    store.list().forEach(entry -> entries.put(entry.number(), entry));
    return entries;
  }

  static CheckpointFinding of(CheckpointEntry entry, Consumer<Checkpoint> check) {
    try {
      CheckpointFinding found = of(entry.open(), check);
      String mark = found.isOk() ? entry.markedBad() : null;
      return mark == null
          ? new CheckpointFinding(
              entry.number(), entry.name(), found.checkpoint, found.status, found.reason)
          : new CheckpointFinding(entry.number(), entry.name(), found.checkpoint, "bad", mark);
    } catch (DamagedDataException | RestartRefusedException | UncheckedIOException e) {
      return new CheckpointFinding(entry.number(), entry.name(), null, statusOf(e), e.getMessage());
    }
  }

  static CheckpointFinding of(Checkpoint found, Consumer<Checkpoint> check) {
    try {
      check.accept(found);
      return new CheckpointFinding(found.number(), found.name(), found, "ok", null);
    } catch (DamagedDataException | RestartRefusedException | UncheckedIOException e) {
      return new CheckpointFinding(
          found.number(), found.name(), found, statusOf(e), e.getMessage());
    }
  }

  /** Also asks whether the job's files would allow a restart from the checkpoint. */
  CheckpointFinding withFiles(FileObstacles files) {
    String obstacle = isOk() && checkpoint != null ? files.obstacle(checkpoint) : null;
    return obstacle == null
        ? this
        : new CheckpointFinding(number, name, checkpoint, "unrestorable", obstacle);
  }

  private static String statusOf(RuntimeException fault) {
    return fault instanceof DamagedDataException ? "damaged" : "unreadable";
  }

  boolean isOk() {
    return reason == null;
  }

  String verdict() {
    return isOk() ? status : status + ": " + reason;
  }

  @Nullable String committed() {
    return checkpoint == null
        ? null
        : checkpoint.committedAt().truncatedTo(ChronoUnit.SECONDS).toString();
  }

  /** One of the figures that the supervisor records. */
  @Nullable Long figure(String property) {
    String value = checkpoint == null ? null : checkpoint.properties().get(property);
    return value == null ? null : Long.valueOf(value);
  }

  JsonObject toJson() {
    JsonObject json = new JsonObject();
    json.put("id", number);
    json.put("name", name);
    json.put("status", status);
    json.put("reason", reason);
    if (checkpoint != null) {
      json.put("directory", checkpoint.directory().toString());
      json.put("committed", committed());
      json.put("ranks", checkpoint.ranks());
      json.put("bytes", checkpoint.bytes());
      json.put("writtenBytes", checkpoint.writtenBytes());
      json.put("inFlight", figure(Checkpoint.IN_FLIGHT));
      json.put("pauseNanos", figure(Checkpoint.PAUSE_NANOS));
      json.put("durationNanos", figure(Checkpoint.DURATION_NANOS));
      new Whereabouts(checkpoint).addTo(json);
      if (isPassedOver()) {
        json.put("survives", null);
      }
    }
    return json;
  }

  static JsonObject toJson(List<CheckpointFinding> findings) {
    JsonObject json = new JsonObject();
    json.put(
        "checkpoints", new JsonArray(findings.stream().map(CheckpointFinding::toJson).toList()));
    return json;
  }
}
