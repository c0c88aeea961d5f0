package io.dogear.cli.report;

import com.grack.nanojson.JsonObject;
import io.dogear.recovery.text.Units;
import io.dogear.store.Checkpoint;
import io.dogear.store.JobStore;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code dogear verify}. */
@Command(
    name = "verify",
    header = "Check every byte of a job's checkpoints.",
    description =
        "The command compares each checkpoint with its checksums, and checks whether the program's"
            + " files allow a restart. It exits with 0 if all checkpoints are ok, and otherwise with 1."
            + " DIR may also be a checkpoint that 'dogear copy' has made.%n",
    footer = {"%nExamples:", "  dogear verify heat.job", "  dogear verify heat.job before-upgrade"})
public final class VerifyCommand extends ReportCommand {
  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "ID|NAME",
      description = "Check only the checkpoint with this number or name.")
  private @Nullable String which;

  @Override
  public Integer call() {
    List<CheckpointFinding> findings = verify();
    boolean ok = findings.stream().allMatch(CheckpointFinding::isOk);
    if (json) {
      JsonObject answer = CheckpointFinding.toJson(findings);
      answer.put("ok", ok);
      for (int i = 0; i < findings.size(); i++) {
        answer
            .getArray("checkpoints")
            .getObject(i)
            .put("uncheckedRanks", unchecked(findings.get(i)));
      }
      print(answer);
    } else if (findings.isEmpty()) {
      out().println("No checkpoints.");
    } else {
      Table table = new Table("ID", "NAME", "STATUS");
      findings.forEach(finding -> table.row(finding.number(), finding.name(), finding.verdict()));
      Whereabouts.addColumns(table, findings);
      table.print(out());
      findings.forEach(this::explainUnchecked);
    }
    return ok ? 0 : 1;
  }

  private static List<Integer> unchecked(CheckpointFinding finding) {
    Checkpoint checkpoint = finding.checkpoint();
    return checkpoint == null ? List.of() : new Whereabouts(checkpoint).unreadableRanks();
  }

  private void explainUnchecked(CheckpointFinding finding) {
    List<Integer> ranks = unchecked(finding);
    if (finding.isOk() && !ranks.isEmpty()) {
      out()
          .printf(
              "%nCheckpoint %d: the data of %s is only on other hosts' disks, and was not checked.%n",
              finding.number(), Units.ranks(ranks));
    }
  }

  private List<CheckpointFinding> verify() {
    if (which != null) {
      JobStore store = JobStore.open(directory);
      return List.of(
          CheckpointFinding.of(store.find(which), Checkpoint::verify)
              .withFiles(FileObstacles.of(store)));
    }
    return JobStore.isCheckpointDirectory(directory)
        ? List.of(CheckpointFinding.of(Checkpoint.open(directory), Checkpoint::verify))
        : CheckpointFinding.ofAll(JobStore.open(directory), Checkpoint::verify);
  }
}
