package io.dogear.cli.report;

import com.grack.nanojson.JsonObject;
import io.dogear.recovery.text.Units;
import io.dogear.store.Checkpoint;
import io.dogear.store.JobStore;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;

/** {@code dogear list}. */
@Command(
    name = "list",
    header = "List a job's checkpoints.",
    description = {
      "SIZE is all that a checkpoint holds, and WRITTEN is the part that had changed since the"
          + " checkpoint before. IN FLIGHT counts the messages that had been sent but not received."
          + " PAUSE is the longest that a rank stood still. For a job with --local-dir, WHERE says"
          + " which disks hold a checkpoint, and SURVIVES what it can be restored after.",
      "For STATUS, the command checks each checkpoint's manifest, and whether the program's files"
          + " allow a restart. 'dogear verify' also reads every byte.%n"
    },
    footer = {"%nExample:", "  dogear list heat.job"})
public final class ListCommand extends ReportCommand {
  @Override
  public Integer call() {
    JobStore store = JobStore.open(directory);
    List<CheckpointFinding> findings = CheckpointFinding.ofAll(store, _ -> {});
    CheckpointFinding point = CheckpointFinding.resumePoint(store, findings);
    if (json) {
      JsonObject answer = CheckpointFinding.toJson(findings);
      answer.put("resumesFrom", point == null ? null : point.number());
      print(answer);
    } else if (findings.isEmpty()) {
      out().println("No checkpoints.");
    } else {
      tabulate(findings).print(out());
      explain(findings, point);
    }
    return 0;
  }

  /** Says so if a restart would not use the newest good checkpoint, as a reader would expect. */
  private void explain(List<CheckpointFinding> findings, @Nullable CheckpointFinding point) {
    long resumed = point == null ? 0 : point.number();
    if (findings.stream().anyMatch(finding -> finding.isOk() && finding.number() > resumed)) {
      out()
          .printf(
              "%n%s belong to a run that has finished or was left behind.%nOnly --from starts from them.%n",
              point == null
                  ? "The job has no checkpoint to resume from. The good checkpoints above"
                  : "The job resumes from checkpoint " + resumed + ". The later good checkpoints");
    }
  }

  private static Table tabulate(List<CheckpointFinding> findings) {
    Table table =
        new Table(
            "ID",
            "NAME",
            "COMMITTED",
            "SIZE",
            "WRITTEN",
            "IN FLIGHT",
            "PAUSE",
            "DURATION",
            "STATUS");
    for (CheckpointFinding finding : findings) {
      Checkpoint checkpoint = finding.checkpoint();
      table.row(
          finding.number(),
          finding.name(),
          finding.committed(),
          checkpoint == null ? null : Units.bytes(checkpoint.bytes()),
          checkpoint == null ? null : Units.bytes(checkpoint.writtenBytes()),
          finding.figure(Checkpoint.IN_FLIGHT),
          time(finding.figure(Checkpoint.PAUSE_NANOS)),
          time(finding.figure(Checkpoint.DURATION_NANOS)),
          finding.verdict());
    }
    Whereabouts.addColumns(table, findings);
    return table;
  }

  private static @Nullable String time(@Nullable Long nanos) {
    return nanos == null ? null : Units.duration(Duration.ofNanos(nanos));
  }
}
