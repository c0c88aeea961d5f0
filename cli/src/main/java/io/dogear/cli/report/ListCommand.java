package io.dogear.cli.report;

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
    description = "Checks their manifests and the job's files; 'dogear verify' checks the rest.",
    footer = {"%nExample:", "  dogear list heat.job"})
public final class ListCommand extends ReportCommand {
  @Override
  public Integer call() {
    List<CheckpointFinding> findings = CheckpointFinding.ofAll(JobStore.open(directory), _ -> {});
    if (json) {
      print(CheckpointFinding.toJson(findings));
    } else if (findings.isEmpty()) {
      out().println("No checkpoints.");
    } else {
      tabulate(findings).print(out());
    }
    return 0;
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
    return table;
  }

  private static @Nullable String time(@Nullable Long nanos) {
    return nanos == null ? null : Units.duration(Duration.ofNanos(nanos));
  }
}
