package io.dogear.cli.report;

import com.grack.nanojson.JsonObject;
import io.dogear.base.failure.RestartRefusedException;
import io.dogear.store.CheckpointEntry;
import io.dogear.store.JobStore;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code dogear rm}. */
@Command(
    name = "rm",
    header = "Delete a checkpoint.",
    description =
        "Checkpoints do not depend on each other, so any of them can be deleted, even while the job"
            + " is running.%n",
    footer = {"%nExample:", "  dogear rm heat.job before-upgrade"})
public final class RemoveCommand extends ReportCommand {
  @Parameters(index = "1", paramLabel = "ID|NAME", description = "The checkpoint's number or name.")
  private String which = "";

  @Override
  public Integer call() {
    JobStore store = JobStore.open(directory);
    List<Long> namesakes =
        store.list().stream()
            .filter(e -> which.equals(e.name()))
            .map(CheckpointEntry::number)
            .toList();
    if (namesakes.size() > 1) {
      throw new RestartRefusedException(
          "checkpoints " + namesakes + " are all named '" + which + "'. Give the ID of one.");
    }
    CheckpointEntry entry = store.find(which);
    store.remove(entry);
    if (json) {
      print(JsonObject.builder().value("removed", entry.number()).done());
    } else {
      out().println("Removed checkpoint " + entry.number() + ".");
    }
    return 0;
  }
}
