package io.dogear.cli.report;

import io.dogear.ckpt.activity.ThreadActivity;
import io.dogear.recovery.control.JobProgress;
import io.dogear.recovery.control.JobStatus;
import io.dogear.recovery.control.ProcessId;
import io.dogear.recovery.text.Units;
import io.dogear.store.Checkpoint;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A job's status for people. */
final class StatusText {
  private static final int MAX_DETAIL_LINES = 20;

  private final JobOverview job;
  private final PrintWriter out;

  private StatusText(JobOverview job, PrintWriter out) {
    this.job = job;
    this.out = out;
  }

  static void print(JobOverview job, PrintWriter out, int maxRanks) {
    StatusText text = new StatusText(job, out);
    text.printJob();
    text.printRanks(maxRanks);
  }

  private void printJob() {
    JobStatus status = job.status();
    ProcessId supervisor = status.owner().process();
    line("Job", status.owner().command());
    line("State", job.state().word() + (job.detail().isEmpty() ? "" : ": " + job.detail()));
    if (!status.refusal().isEmpty()) {
      line("Refused", "a later command changed nothing: " + status.refusal());
    }
    line("Supervisor", "process " + supervisor.pid() + " on " + supervisor.host());
    JobProgress progress = job.progress();
    if (progress != null) {
      line("Elapsed", Units.duration(progress.elapsed()));
      if (progress.timeLeft() != null) {
        line("Time left", Units.duration(progress.timeLeft()) + " until the time limit");
      }
    }
    line("Restarts", Long.toString(status.counts().restarts()));
    line("Checkpoint", describeResumePoint());
    printWhereabouts();
    if (progress != null) {
      printProtection(progress);
    }
    if (!status.decline().isEmpty()) {
      line("Declined", status.decline());
    }
  }

  private String describeResumePoint() {
    CheckpointFinding point = job.resumePoint();
    if (point == null) {
      return "none to resume from"
          + (job.state() == JobStatus.State.FINISHED ? ", because the job has finished" : "")
          + (job.stored() == 0
              ? ""
              : "; 'dogear list' shows " + job.stored() + " in the directory");
    }
    return point.number()
        + (point.name() == null ? "" : " (" + point.name() + ")")
        + (point.checkpoint() == null ? "" : ", " + Units.duration(job.age()) + " old")
        + (point.isOk() ? "" : ", " + point.verdict());
  }

  private void printWhereabouts() {
    Checkpoint checkpoint = job.checkpoint();
    if (checkpoint == null || !checkpoint.wasLocal()) {
      return;
    }
    Whereabouts found = new Whereabouts(checkpoint);
    line("Where", found.where());
    line("Survives", found.survives());
    if (!checkpoint.isInJobDirectory()) {
      Checkpoint copied = job.copied();
      line(
          "Last copy",
          copied == null
              ? "none yet; if the local disks are lost, the job starts again"
              : "checkpoint %d, %s old, is the newest in the job directory"
                  .formatted(copied.number(), Units.duration(job.copyAge())));
    }
  }

  private void printProtection(JobProgress progress) {
    Duration atRisk = progress.atRisk();
    if (atRisk == null) {
      return;
    }
    boolean failing = !job.status().decline().isEmpty();
    line(
        "At risk",
        Units.duration(atRisk)
            + " of work"
            + (failing
                ? "; the job is NOT protected, because checkpoints are being declined"
                : ""));
    JobProgress.Pending pending = progress.pending();
    Duration next = progress.nextCheckpoint();
    if (pending != null) {
      line(
          "Under way",
          "checkpoint %d, for %s: %s"
              .formatted(pending.number(), Units.duration(pending.age()), pending.text()));
    } else if (next == null) {
      line("Next", "only on request, as with 'dogear checkpoint'");
    } else {
      line("Next", next.isZero() ? "checkpoint is due" : "checkpoint in " + Units.duration(next));
    }
  }

  private void printRanks(int maxRanks) {
    List<JobStatus.RankStatus> ranks = job.ranks();
    if (ranks.isEmpty()) {
      return;
    }
    Table table =
        new Table("RANK", "HOST", "PID", "CALLS", "WAITING IN", "WAITED", "THREAD", "AT", "FOR");
    for (JobStatus.RankStatus rank : ranks.subList(0, Math.min(maxRanks, ranks.size()))) {
      ProcessId process = rank.process();
      if (rank.threads().isEmpty()) {
        table.row(
            rank.rank(),
            process.host(),
            process.pid(),
            rank.calls(),
            rank.waitingIn(),
            null,
            null,
            null,
            null);
      }
      for (int i = 0; i < rank.threads().size(); i++) {
        ThreadActivity thread = rank.threads().get(i);
        table.row(
            rank.rank(),
            i == 0 ? process.host() : "",
            i == 0 ? process.pid() : "",
            i == 0 ? rank.calls() : "",
            thread.call() == null ? "(running)" : thread.call(),
            time(thread.waited()),
            thread.thread(),
            thread.location(),
            thread.waitsFor());
      }
    }
    out.println();
    table.print(out);
    if (ranks.size() > maxRanks) {
      out.println("Without --watch, the command lists all " + ranks.size() + " ranks.");
    }
  }

  private static @Nullable String time(@Nullable Duration time) {
    return time == null ? null : Units.duration(time);
  }

  private void line(String label, String text) {
    String heading = label + ":";
    for (String line : text.lines().limit(MAX_DETAIL_LINES).toList()) {
      out.printf("%-12s%s%n", heading, Table.plain(line));
      heading = "";
    }
  }
}
