package io.dogear.recovery.supervisor;

import io.dogear.ckpt.cut.DeclineReason;
import io.dogear.recovery.control.JobProgress;
import io.dogear.recovery.control.RankReport;
import io.dogear.recovery.control.RequestProgress;
import io.dogear.recovery.text.Units;
import io.dogear.store.Checkpoint;
import io.dogear.store.RankReceipt;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One checkpoint that has begun and is not over. */
final class PendingCheckpoint {
  /** The property with the time for which a checkpoint held or loaded the ranks. */
  static final String COST_NANOS = "cost.nanos";

  final long number;
  final long begunAt;
  final List<CheckpointRequest> requests = new ArrayList<>();
  private final String disks;
  private final List<RankReport.Share> shares = new ArrayList<>();
  private final List<Integer> uncut = new ArrayList<>();
  private final List<Integer> undrained = new ArrayList<>();
  private final List<Integer> unsaved = new ArrayList<>();
  private long allCutAt = -1;
  private long allDrainedAt = -1;
  private int ranks;
  private String told = "";
  private String securing = "";

  /** {@code disks} names the disks to which the ranks write, for messages. */
  PendingCheckpoint(long number, long begunAt, String disks) {
    this.disks = disks;
    this.number = number;
    this.begunAt = begunAt;
  }

  @Nullable String name() {
    return requests.stream()
        .map(CheckpointRequest::name)
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(null);
  }

  /** Whether this checkpoint can serve the request too. A checkpoint has only one name. */
  boolean admits(CheckpointRequest request) {
    return request.name() == null || name() == null || request.name().equals(name());
  }

  /**
   * Serves a rank's request too. The rank takes this checkpoint for its answer, so the rank's name
   * wins.
   *
   * @return the operators' requests for another name, which need a checkpoint of their own
   */
  List<CheckpointRequest> join(CheckpointRequest asked) {
    List<CheckpointRequest> displaced =
        admits(asked)
            ? List.of()
            : requests.stream()
                .filter(request -> request.survivesRestart() && request.name() != null)
                .toList();
    requests.removeAll(displaced);
    requests.add(asked);
    return displaced;
  }

  /** Whether the checkpoint counts only once it is in the job directory. */
  boolean needsJobDirectory() {
    return stops() || name() != null;
  }

  /** Notes that all ranks have saved, and that the hosts now compute parity, or else copy. */
  void secures(boolean byCopy) {
    securing = byCopy ? "copy" : "parity";
  }

  boolean stops() {
    return requests.stream().anyMatch(CheckpointRequest::stop);
  }

  /** Takes in the ranks' reports, and says why the checkpoint can't commit, if it can't. */
  @Nullable DeclineReason follow(Attempt attempt, long now, Deadlines deadlines) {
    shares.clear();
    uncut.clear();
    undrained.clear();
    unsaved.clear();
    String obstacle = null;
    for (int rank = 0; rank < attempt.size(); rank++) {
      RankReport report = attempt.report(rank);
      RankReport.Share share = report.saved(number);
      DeclineReason declined = report.declined(number);
      if (declined != null) {
        return new DeclineReason("rank " + rank + ": " + declined.text(), declined.blamesDisk());
      } else if (share != null) {
        shares.add(share);
      } else if (attempt.hasLeft(rank)) {
        obstacle = CheckpointCoordinator.ENDING;
      } else if (report.cut() != number) {
        uncut.add(rank);
      } else {
        (report.drained() == number ? unsaved : undrained).add(rank);
      }
    }
    if (uncut.isEmpty() && allCutAt < 0) {
      allCutAt = now;
    }
    if (uncut.isEmpty() && undrained.isEmpty() && allDrainedAt < 0) {
      allDrainedAt = now;
    }
    ranks = attempt.size();
    String progress = progress(now).text();
    if (!progress.equals(told)) {
      told = progress;
      tell(RequestProgress.Result.PENDING, progress);
    }
    if (obstacle != null) {
      return DeclineReason.other(obstacle);
    }
    String lateness = lateness(now, deadlines);
    boolean writes = uncut.isEmpty() && undrained.isEmpty();
    return lateness == null ? null : new DeclineReason(lateness, writes);
  }

  boolean hasAllCuts() {
    return allCutAt >= 0;
  }

  /** Whether some rank has yet to copy its state aside. */
  boolean awaitsCuts() {
    return !uncut.isEmpty();
  }

  /** Which ranks the checkpoint was waiting for at the last {@link #follow}. */
  JobProgress.Pending progress(long now) {
    if (ranks == 0 || !uncut.isEmpty()) {
      return progress(now, "cut", uncut, "to pause and copy its state");
    } else if (!undrained.isEmpty()) {
      return progress(now, "drain", undrained, "to log the messages in flight");
    }
    String last = securing.isEmpty() ? "commit" : securing;
    return progress(now, unsaved.isEmpty() ? last : "write", unsaved, "to write to disk");
  }

  private JobProgress.Pending progress(long now, String phase, List<Integer> late, String task) {
    String text =
        ranks == 0
            ? "starting"
            : "%d/%d ranks cut, %d/%d saved"
                .formatted(ranks - uncut.size(), ranks, shares.size(), ranks);
    if (!late.isEmpty()) {
      String theirs = late.size() == 1 ? task : task.replace(" its ", " their ");
      text += "; waiting for " + Units.ranks(late) + " " + theirs;
    } else if (!securing.isEmpty()) {
      text += securing.equals("copy") ? "; copying to the job directory" : "; computing parity";
    }
    return new JobProgress.Pending(
        number, Duration.ofNanos(now - begunAt), phase, List.copyOf(late), text);
  }

  /** A phase's time begins when all ranks have ended the phase before it. */
  private @Nullable String lateness(long now, Deadlines deadlines) {
    if (!uncut.isEmpty()) {
      if (now - begunAt < deadlines.cut().toNanos()) {
        return null;
      }
      // The others hear of a checkpoint from rank 0, so they are not to blame while it is late.
      return "%s could not be paused for the checkpoint within %s (--checkpoint-timeout). In a job with declared state, all ranks must reach the same checkpoint point"
          .formatted(
              Units.ranks(uncut.getFirst() == 0 ? List.of(0) : uncut),
              Units.duration(deadlines.cut()));
    }
    boolean draining = !undrained.isEmpty();
    if (!securing.isEmpty() && now - allDrainedAt >= deadlines.later().toNanos()) {
      return "the hosts did not finish the %s phase within %s (--checkpoint-timeout); check their disks"
          .formatted(securing, Units.duration(deadlines.missed()));
    }
    List<Integer> late = draining ? undrained : unsaved;
    long since = draining ? allCutAt : allDrainedAt;
    if (late.isEmpty() || now - since < deadlines.later().toNanos()) {
      return null;
    }
    return "%s did not finish the %s phase within %s (--checkpoint-timeout); check %s"
        .formatted(
            Units.ranks(late),
            draining ? "drain" : "write",
            Units.duration(deadlines.missed()),
            draining ? "that all ranks run and reach each other" : disks);
  }

  List<RankReceipt> receipts() {
    return shares.stream().map(RankReport.Share::receipt).toList();
  }

  /**
   * The checkpoint's figures, once all ranks have saved. Waiting for a rank's next call costs
   * nothing.
   */
  Map<String, Long> figures(long now) {
    long pause = shares.stream().mapToLong(share -> share.cut().pauseNanos()).max().orElse(0);
    return Map.of(
        Checkpoint.PAUSE_NANOS,
        pause,
        Checkpoint.DURATION_NANOS,
        now - begunAt,
        Checkpoint.IN_FLIGHT,
        shares.stream().mapToLong(share -> share.cut().inFlight()).sum(),
        COST_NANOS,
        pause + now - allCutAt);
  }

  void tell(RequestProgress.Result result, String text) {
    for (CheckpointRequest request : requests) {
      request.observer().accept(new RequestProgress(result, number, text));
    }
  }
}
