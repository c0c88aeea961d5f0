package io.dogear.recovery.supervisor;

import com.grack.nanojson.JsonObject;
import io.dogear.ckpt.runtime.RankSupervision.Phase;
import io.dogear.recovery.control.AttemptFiles;
import io.dogear.recovery.control.ControlFile;
import io.dogear.recovery.control.RankReport;
import io.dogear.recovery.launch.RankProcesses;
import io.dogear.recovery.text.Units;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** Follows one rank's report and process, and works out why the rank has failed. */
final class RankMonitor {
  private static final int SIGHUP = 1;
  private static final int SIGABRT = 6;
  private static final int MAX_SIGNAL = 64;

  private final int rank;
  private final AttemptFiles files;
  private final RankProcesses processes;
  private final long frozenAfterNanos;
  private final long relayPatienceNanos;
  private RankReport report = new RankReport();
  private OptionalInt exit = OptionalInt.empty();
  private long frozenNanos;
  private long relayedAt;
  private boolean lastReportRead;

  RankMonitor(
      int rank,
      AttemptFiles files,
      RankProcesses processes,
      Duration frozenAfter,
      long relayPatienceNanos) {
    this.rank = rank;
    this.files = files;
    this.processes = processes;
    this.frozenAfterNanos = frozenAfter.toNanos();
    this.relayPatienceNanos = relayPatienceNanos;
  }

  /**
   * Takes in the rank's latest report, and says whether that took a read of the rank's own file.
   *
   * @param relayed the report that the first rank of this rank's host has carried, if that one
   *     lives
   */
  boolean refresh(@Nullable RankReport relayed, long now) {
    // The exit comes first, so that the report read after it is the rank's last.
    exit = processes.exitCode(rank);
    if (relayed != null && relayed.beat() > report.beat()) {
      relayedAt = now;
      take(relayed);
    }
    boolean relayWorks = relayed != null && now - relayedAt < relayPatienceNanos;
    if (exit.isPresent() ? lastReportRead : relayWorks) {
      return false;
    }
    JsonObject json = readReport();
    if (json != null) {
      lastReportRead = exit.isPresent();
      RankReport own = new RankReport(json);
      if (own.beat() >= report.beat()) {
        take(own);
      }
    }
    return true;
  }

  private void take(RankReport newer) {
    report = newer;
    processes.noteReport(rank, newer);
  }

  void checkFrozen(long nanosSinceLastCheck) {
    frozenNanos = processes.isFrozen(rank) ? frozenNanos + nanosSinceLastCheck : 0;
  }

  /** A running rank's report is read again soon. Only its last report says how a rank ended. */
  private @Nullable JsonObject readReport() {
    ControlFile file = files.report(rank);
    boolean known = report.failure() != null || report.phase() == Phase.FINALIZED;
    if (exit.isEmpty() || known) {
      return file.poll();
    }
    try {
      return file.read();
    } catch (UncheckedIOException e) {
      String text = "ended, and its exit code can't be read: " + e.getMessage();
      report.failure(new RankReport.Failure(RankReport.Cause.ACCIDENT, RestartPolicy.FAILED, text));
      return null;
    }
  }

  RankReport report() {
    return report;
  }

  boolean hasExited() {
    return exit.isPresent();
  }

  /** Whether the rank can take part in no more checkpoints. */
  boolean hasLeft() {
    return report.phase() == Phase.FINALIZED || exit.equals(OptionalInt.of(0));
  }

  /** What is wrong with this rank, as the outcome of its attempt, or null. */
  @Nullable AttemptOutcome trouble(boolean jobUsesMpi) {
    return switch (plainTrouble(jobUsesMpi)) {
      case AttemptOutcome.Failed(int code, String reason) ->
          new AttemptOutcome.Failed(code, withHeapAdvice(reason));
      case AttemptOutcome.Lost(int code, String reason) ->
          new AttemptOutcome.Lost(code, withHeapAdvice(reason));
      case AttemptOutcome other -> other;
      case null -> null;
    };
  }

  /** The error may have struck another thread, or the program may have caught it and given up. */
  private String withHeapAdvice(String reason) {
    String advice = report.heapAdvice();
    return advice == null || reason.contains("-J-Xmx")
        ? reason
        : reason + (reason.contains("\n") ? "\n" : ". ") + advice;
  }

  private @Nullable AttemptOutcome plainTrouble(boolean jobUsesMpi) {
    RankReport.Failure reported = report.failure();
    if (reported != null) {
      String reason = "rank " + rank + " " + reported.text();
      return switch (reported.cause()) {
        case PROGRAM, REFUSAL -> new AttemptOutcome.Failed(reported.code(), reason);
        case CHECKPOINT -> new AttemptOutcome.Unrestorable(reason);
        case CRASH -> crash(reported.code(), reason);
        case ACCIDENT -> new AttemptOutcome.Lost(reported.code(), reason);
      };
    }
    String accident = processes.accident(rank);
    if (accident != null) {
      return new AttemptOutcome.Lost(RestartPolicy.FAILED, accident);
    }
    if (exit.isPresent()) {
      return troubleOfExit(exit.getAsInt(), jobUsesMpi);
    }
    if (frozenNanos >= frozenAfterNanos) {
      String time = Units.duration(Duration.ofNanos(frozenAfterNanos));
      return new AttemptOutcome.Lost(
          RestartPolicy.FAILED, "rank " + rank + " has been frozen for " + time);
    }
    return null;
  }

  private @Nullable AttemptOutcome troubleOfExit(int code, boolean jobUsesMpi) {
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
          ? crash(code, reason + " as it started")
          : new AttemptOutcome.Lost(code, reason);
    }
    if (code != 0) {
      return new AttemptOutcome.Failed(code, "rank " + rank + " exited with code " + code);
    }
    // The others would wait for it for ever, unless the program uses no MPI at all.
    return report.phase() != Phase.FINALIZED && jobUsesMpi
        ? new AttemptOutcome.Failed(
            RestartPolicy.FAILED, "rank " + rank + " exited without calling MPI.Finalize")
        : null;
  }

  /** A rank begins to beat when it has met the others, and restores nothing before that. */
  private AttemptOutcome crash(int code, String reason) {
    return report.beat() > 0
        ? new AttemptOutcome.Crashed(reason)
        : new AttemptOutcome.Lost(code, reason);
  }
}
