package io.dogear.recovery.supervisor;

import com.grack.nanojson.JsonObject;
import io.dogear.ckpt.runtime.RankSupervision.Phase;
import io.dogear.recovery.control.AttemptFiles;
import io.dogear.recovery.control.ControlFile;
import io.dogear.recovery.control.JobStatus;
import io.dogear.recovery.control.ProcessId;
import io.dogear.recovery.control.RankReport;
import io.dogear.recovery.control.SupervisorOrders;
import io.dogear.recovery.launch.RankProcesses;
import io.dogear.recovery.text.Units;
import io.dogear.store.disk.PrivateFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One launch of all ranks: what they have reported, what they are told, and how it ends. */
final class Attempt implements AutoCloseable {

  private static final int SIGHUP = 1;
  private static final int SIGABRT = 6;
  private static final int MAX_SIGNAL = 64;

  /** Lets another rank print the message that goes with a failure. */
  private static final long GRACE_NANOS = 500_000_000;

  private static final long FREEZE_CHECK_NANOS = 250_000_000;

  private final AttemptFiles files;
  private final RankProcesses processes;
  private final long frozenAfterNanos;
  private final RankReport[] reports;
  private final OptionalInt[] exits;
  private final long[] frozenNanos;
  private SupervisorOrders orders = SupervisorOrders.NONE;
  private boolean ordersSent = true;
  private long freezeCheckedAt;
  private @Nullable AttemptOutcome failure;
  private long failedAt;

  Attempt(AttemptFiles files, RankProcesses processes, int ranks, Duration frozenAfter) {
    this.files = files;
    this.processes = processes;
    this.frozenAfterNanos = frozenAfter.toNanos();
    this.reports = new RankReport[ranks];
    this.exits = new OptionalInt[ranks];
    this.frozenNanos = new long[ranks];
    Arrays.fill(reports, new RankReport());
    Arrays.fill(exits, OptionalInt.empty());
  }

  /** Takes in all news. */
  void refresh(long now) {
    boolean checkFreeze = now - freezeCheckedAt >= FREEZE_CHECK_NANOS;
    processes.refresh();
    for (int rank = 0; rank < reports.length; rank++) {
      // The exit comes first, so that the report read after it is the rank's last.
      exits[rank] = processes.exitCode(rank);
      JsonObject report = readReport(rank);
      if (report != null) {
        reports[rank] = new RankReport(report);
        processes.heard(rank, reports[rank]);
      }
      if (checkFreeze) {
        // Time in which the supervisor was suspended along with its ranks does not count.
        long seen = Math.min(now - freezeCheckedAt, 2 * FREEZE_CHECK_NANOS);
        frozenNanos[rank] = processes.isFrozen(rank) ? frozenNanos[rank] + seen : 0;
      }
    }
    if (checkFreeze) {
      freezeCheckedAt = now;
    }
    if (!ordersSent) {
      order(orders);
    }
  }

  /** A running rank's report is read again soon. How a rank ended is told by its last one alone. */
  private @Nullable JsonObject readReport(int rank) {
    ControlFile slot = files.report(rank);
    boolean known = reports[rank].failure() != null || reports[rank].phase() == Phase.FINALIZED;
    if (exits[rank].isEmpty() || known) {
      return slot.poll();
    }
    try {
      return slot.read();
    } catch (UncheckedIOException e) {
      String text = "ended, and how is not known: " + e.getMessage();
      reports[rank].failure(
          new RankReport.Failure(RankReport.Cause.ACCIDENT, RestartPolicy.FAILED, text));
      return null;
    }
  }

  List<RankReport> reports() {
    return Arrays.asList(reports);
  }

  SupervisorOrders orders() {
    return orders;
  }

  void order(SupervisorOrders newOrders) {
    orders = newOrders;
    try {
      files.orders().write(orders.toJson());
      ordersSent = true;
    } catch (IOException e) {
      ordersSent = false;
    }
  }

  /** The number of ranks that have come at least this far. */
  int count(Phase phase) {
    int count = 0;
    for (RankReport report : reports) {
      count += report.phase().compareTo(phase) >= 0 ? 1 : 0;
    }
    return count;
  }

  /** Whether a rank can take part in no more checkpoints. */
  boolean hasLeft(int rank) {
    return reports[rank].phase() == Phase.FINALIZED || exits[rank].equals(OptionalInt.of(0));
  }

  /** Whether a rank has found a reason not to run the program from where the attempt began. */
  boolean isRefused() {
    return reports().stream()
        .map(RankReport::failure)
        .anyMatch(reported -> reported != null && reported.cause() == RankReport.Cause.REFUSAL);
  }

  /** Whether any rank {@link #hasLeft}. */
  boolean isEnding() {
    return IntStream.range(0, reports.length).anyMatch(this::hasLeft);
  }

  void kill(int rank) {
    processes.kill(rank);
  }

  /** How the attempt has ended, or null if it goes on. */
  @Nullable AttemptOutcome outcome(long now) {
    int exited = 0;
    AttemptOutcome mishap = null;
    for (int rank = 0; rank < reports.length; rank++) {
      AttemptOutcome trouble = troubleOf(rank);
      if (failure == null && trouble instanceof AttemptOutcome.Failed) {
        failure = trouble;
        failedAt = now;
      }
      mishap = mishap == null ? trouble : mishap;
      exited += exits[rank].isPresent() ? 1 : 0;
    }
    // A native MPI ends the peers of a rank that has failed, which is no accident of theirs.
    if (failure == null && mishap != null) {
      return mishap;
    }
    if (exited == reports.length) {
      return failure == null ? new AttemptOutcome.Finished() : failure;
    }
    // Past Finalize no rank waits for another, and each may still be writing its results.
    boolean independent = count(Phase.FINALIZED) == reports.length;
    return now - failedAt >= GRACE_NANOS && !independent ? failure : null;
  }

  private @Nullable AttemptOutcome troubleOf(int rank) {
    RankReport.Failure reported = reports[rank].failure();
    if (reported != null) {
      String reason = "rank " + rank + " " + reported.text();
      return switch (reported.cause()) {
        case PROGRAM, REFUSAL -> new AttemptOutcome.Failed(reported.code(), reason);
        case CHECKPOINT -> new AttemptOutcome.Unrestorable(reason);
        case CRASH -> crash(rank, reported.code(), reason);
        case ACCIDENT -> new AttemptOutcome.Lost(reported.code(), reason);
      };
    }
    String accident = processes.accident(rank);
    if (accident != null) {
      return new AttemptOutcome.Lost(RestartPolicy.FAILED, accident);
    }
    if (exits[rank].isPresent()) {
      return troubleOfExit(rank, exits[rank].getAsInt());
    }
    if (frozenNanos[rank] >= frozenAfterNanos) {
      String time = Units.duration(Duration.ofNanos(frozenAfterNanos));
      return new AttemptOutcome.Lost(
          RestartPolicy.FAILED, "rank " + rank + " has been frozen for " + time);
    }
    return null;
  }

  private @Nullable AttemptOutcome troubleOfExit(int rank, int code) {
    RankReport report = reports[rank];
    int signal = code - RankProcesses.SIGNALLED;
    if (signal > 0 && signal <= MAX_SIGNAL && !report.isExiting()) {
      Path file = files.report(rank).file();
      if (Files.notExists(file)) {
        return new AttemptOutcome.Lost(
            code, "rank " + rank + " halted, because " + file + " is gone");
      }
      if (signal == SIGHUP) {
        // A rank takes no notice of the real signal, and halts with its code.
        return new AttemptOutcome.Lost(
            code,
            "rank %d halted: it lost touch with its supervisor, or could not use %s"
                .formatted(rank, files.directory()));
      }
      String reason = "rank " + rank + " was killed by signal " + signal;
      // A JVM that crashes aborts; other signals come from outside and say nothing of a checkpoint.
      return signal == SIGABRT && report.phase() == Phase.RESTORING
          ? crash(rank, code, reason + " as it started")
          : new AttemptOutcome.Lost(code, reason);
    }
    if (code != 0) {
      return new AttemptOutcome.Failed(code, "rank " + rank + " exited with code " + code);
    }
    // The others would wait for it for ever, unless the program uses no MPI at all.
    return report.phase() != Phase.FINALIZED && reports().stream().anyMatch(RankReport::usesMpi)
        ? new AttemptOutcome.Failed(
            RestartPolicy.FAILED, "rank " + rank + " exited without calling MPI.Finalize")
        : null;
  }

  /** A rank begins to beat when it has met the others, and restores nothing before that. */
  private AttemptOutcome crash(int rank, int code, String reason) {
    return reports[rank].beat() > 0
        ? new AttemptOutcome.Crashed(reason)
        : new AttemptOutcome.Lost(code, reason);
  }

  /** The ranks that have reported. */
  List<JobStatus.RankStatus> rankStatus() {
    List<JobStatus.RankStatus> ranks = new ArrayList<>();
    for (int rank = 0; rank < reports.length; rank++) {
      ProcessId process = reports[rank].process();
      if (process != null) {
        ranks.add(
            new JobStatus.RankStatus(
                rank, process, reports[rank].calls(), reports[rank].waitingIn()));
      }
    }
    return ranks;
  }

  @Override
  public void close() {
    processes.close();
    PrivateFiles.remove(files.directory());
  }
}
