package io.dogear.recovery.report;

import com.grack.nanojson.JsonObject;
import io.dogear.ckpt.Damaged;
import io.dogear.ckpt.Refused;
import io.dogear.ckpt.store.Checkpoint;
import io.dogear.ckpt.store.Entry;
import io.dogear.ckpt.store.JobStore;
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
record Finding(
    long number,
    @Nullable String name,
    @Nullable Checkpoint checkpoint,
    String status,
    @Nullable String reason) {

  /** Checks all of a job's checkpoints, and those that it should have, oldest first. */
  static List<Finding> ofAll(JobStore store, Consumer<Checkpoint> check) {
    List<Finding> findings = new ArrayList<>();
    FileVerdicts files = FileVerdicts.of(store);
    for (Entry entry : expected(store).values()) {
      Finding finding = of(entry, check).withFiles(files);
      // A running job may have pruned it while it was being read.
      if (finding.isOk() || expected(store).containsKey(entry.number())) {
        findings.add(finding);
      }
    }
    return findings;
  }

  private static SortedMap<Long, Entry> expected(JobStore store) {
    SortedMap<Long, Entry> entries = new TreeMap<>();
    store.resumable().forEach(entry -> entries.put(entry.number(), entry));
    store.list().forEach(entry -> entries.put(entry.number(), entry));
    return entries;
  }

  static Finding of(Entry entry, Consumer<Checkpoint> check) {
    try {
      Finding found = of(entry.open(), check);
      String mark = found.isOk() ? entry.markedBad() : null;
      return mark == null
          ? new Finding(entry.number(), entry.name(), found.checkpoint, found.status, found.reason)
          : new Finding(entry.number(), entry.name(), found.checkpoint, "bad", mark);
    } catch (Damaged | Refused | UncheckedIOException e) {
      return new Finding(entry.number(), entry.name(), null, statusOf(e), e.getMessage());
    }
  }

  static Finding of(Checkpoint found, Consumer<Checkpoint> check) {
    try {
      check.accept(found);
      return new Finding(found.number(), found.name(), found, "ok", null);
    } catch (Damaged | Refused | UncheckedIOException e) {
      return new Finding(found.number(), found.name(), found, statusOf(e), e.getMessage());
    }
  }

  /** Also asks whether the job's files would allow a restart from the checkpoint. */
  Finding withFiles(FileVerdicts files) {
    String obstacle = isOk() && checkpoint != null ? files.obstacle(checkpoint) : null;
    return obstacle == null
        ? this
        : new Finding(number, name, checkpoint, "unrestorable", obstacle);
  }

  private static String statusOf(RuntimeException fault) {
    return fault instanceof Damaged ? "damaged" : "unreadable";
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
    }
    return json;
  }

  static JsonObject toJson(List<Finding> findings) {
    JsonObject json = new JsonObject();
    json.put("checkpoints", findings.stream().map(Finding::toJson).toList());
    return json;
  }
}
