package io.dogear.recovery.supervisor;

import com.grack.nanojson.JsonObject;
import io.dogear.ckpt.runtime.RankSupervision.Phase;
import io.dogear.recovery.control.AttemptFiles;
import io.dogear.recovery.control.AttemptSpec;
import io.dogear.recovery.control.JobStatus;
import io.dogear.recovery.control.ProcessId;
import io.dogear.recovery.control.RankReport;
import io.dogear.recovery.control.SupervisorOrders;
import io.dogear.recovery.launch.RankProcesses;
import io.dogear.store.disk.PrivateFiles;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One launch of all ranks: what they have reported, what they are told, and how it ends. */
final class Attempt implements AutoCloseable {

  /** Lets another rank print the message that goes with a failure. */
  private static final long GRACE_NANOS = 500_000_000;

  private static final long FREEZE_CHECK_NANOS = 250_000_000;

  private final AttemptFiles files;
  private final RankProcesses processes;
  private final List<RankMonitor> ranks = new ArrayList<>();
  private SupervisorOrders orders = SupervisorOrders.NONE;
  private boolean ordersSent = true;
  private boolean killed;
  private long freezeCheckedAt;
  private @Nullable AttemptOutcome failure;
  private long failedAt;
  private int checkpointSignals;
  private long ordersWritten;
  private int reportsRead;

  Attempt(AttemptFiles files, RankProcesses processes, AttemptSpec spec, Duration frozenAfter) {
    this.files = files;
    this.processes = processes;
    long patienceNanos = spec.lease().relayPatienceNanos(spec.ranks());
    for (int rank = 0; rank < spec.ranks(); rank++) {
      ranks.add(new RankMonitor(rank, files, processes, frozenAfter, patienceNanos));
    }
  }

  /** Reads all reports and exit codes, and sends any orders that could not be written before. */
  void refresh(long now) {
    processes.refresh();
    reportsRead = 0;
    for (int rank = 0; rank < size(); rank++) {
      // A relay is the lowest rank of its host, so its report has just been read.
      int relay = report(rank).relay();
      RankReport relayed = relay < 0 || hasExited(relay) ? null : report(relay).carried(rank);
      reportsRead += ranks.get(rank).refresh(relayed, now) ? 1 : 0;
    }
    if (now - freezeCheckedAt >= FREEZE_CHECK_NANOS) {
      // Time in which the supervisor was suspended along with its ranks does not count.
      long elapsed = Math.min(now - freezeCheckedAt, 2 * FREEZE_CHECK_NANOS);
      ranks.forEach(rank -> rank.checkFrozen(elapsed));
      freezeCheckedAt = now;
    }
    if (!ordersSent) {
      order(orders);
    }
  }

  /** How many files the last {@link #refresh} read. */
  int reportsRead() {
    return reportsRead;
  }

  int size() {
    return ranks.size();
  }

  RankReport report(int rank) {
    return ranks.get(rank).report();
  }

  Stream<RankReport> reports() {
    return ranks.stream().map(RankMonitor::report);
  }

  /** Whether a signal has asked for a checkpoint since the last call. All ranks get each signal. */
  boolean hasNewCheckpointSignal() {
    int before = checkpointSignals;
    reports().forEach(r -> checkpointSignals = Math.max(checkpointSignals, r.checkpointSignals()));
    return checkpointSignals > before;
  }

  SupervisorOrders orders() {
    return orders;
  }

  void order(SupervisorOrders newOrders) {
    orders = newOrders;
    try {
      if (!killed) {
        JsonObject json = orders.toJson();
        // A rank may read both the file and its relay's copy, and must know which is newer.
        json.put("beat", ++ordersWritten);
        files.orders().write(json);
      }
      ordersSent = true;
    } catch (IOException e) {
      ordersSent = false;
    }
  }

  /** The number of ranks that have come at least this far. */
  int count(Phase phase) {
    return (int) reports().filter(report -> report.phase().compareTo(phase) >= 0).count();
  }

  /** Whether a rank can take part in no more checkpoints. */
  boolean hasLeft(int rank) {
    return ranks.get(rank).hasLeft();
  }

  boolean hasExited(int rank) {
    return ranks.get(rank).hasExited();
  }

  /** Whether a rank has found a reason not to run the program from where the attempt began. */
  boolean isRefused() {
    return reports()
        .map(RankReport::failure)
        .anyMatch(reported -> reported != null && reported.cause() == RankReport.Cause.REFUSAL);
  }

  /** Whether any rank {@link #hasLeft}. */
  boolean isEnding() {
    return ranks.stream().anyMatch(RankMonitor::hasLeft);
  }

  /** The lines that say how a rank has failed, if one has while the attempt goes on, or "". */
  String failureText() {
    return failure instanceof AttemptOutcome.Failed failed ? failed.reason() + "\n" : "";
  }

  /** Kills a rank. The ranks get no more orders, so those that wait for one never run on. */
  void kill(int rank) {
    killed = true;
    processes.kill(rank);
  }

  /** How the attempt has ended, or null if it goes on. */
  @Nullable AttemptOutcome outcome(long now) {
    boolean usesMpi = reports().anyMatch(RankReport::usesMpi);
    AttemptOutcome firstTrouble = null;
    for (RankMonitor rank : ranks) {
      AttemptOutcome trouble = rank.trouble(usesMpi);
      if (failure == null && trouble instanceof AttemptOutcome.Failed) {
        failure = trouble;
        failedAt = now;
      }
      firstTrouble = firstTrouble == null ? trouble : firstTrouble;
    }
    // A native MPI ends the peers of a rank that has failed, which is no accident of theirs.
    if (failure == null && firstTrouble != null) {
      return firstTrouble;
    }
    if (ranks.stream().allMatch(RankMonitor::hasExited)) {
      return failure == null ? new AttemptOutcome.Finished() : failure;
    }
    // Past Finalize no rank waits for another, and each may still be writing its results.
    boolean independent = count(Phase.FINALIZED) == size();
    return now - failedAt >= GRACE_NANOS && !independent ? failure : null;
  }

  /** The ranks that have reported. */
  List<JobStatus.RankStatus> rankStatus() {
    List<JobStatus.RankStatus> known = new ArrayList<>();
    for (int rank = 0; rank < size(); rank++) {
      ProcessId process = report(rank).process();
      if (process != null) {
        known.add(
            new JobStatus.RankStatus(
                rank,
                process,
                report(rank).calls(),
                report(rank).waitingIn(),
                report(rank).activity().threads()));
      }
    }
    return known;
  }

  @Override
  public void close() {
    processes.close();
    PrivateFiles.remove(files.directory());
  }
}
