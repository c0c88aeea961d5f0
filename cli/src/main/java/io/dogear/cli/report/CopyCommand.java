package io.dogear.cli.report;

import io.dogear.store.Checkpoint;
import io.dogear.store.JobStore;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code dogear copy}. */
@Command(
    name = "copy",
    header = "Copy one checkpoint out of its job.",
    description =
        "The copy needs nothing in the job directory, so it suits an archive. The command verifies"
            + " the copy, and 'dogear run --from TARGET' starts a job from the copy.%n",
    footer = {"%nExample:", "  dogear copy heat.job spun-up /archive/spun-up"})
public final class CopyCommand extends ReportCommand {
  @Parameters(index = "1", paramLabel = "ID|NAME", description = "The checkpoint's number or name.")
  private String which = "";

  @Parameters(
      index = "2",
      paramLabel = "TARGET",
      description = "The directory of the copy, which must not exist yet.")
  private Path target = Path.of("");

  @Override
  public Integer call() {
    Checkpoint checkpoint = JobStore.open(directory).find(which).open();
    checkpoint.copyTo(target);
    if (json) {
      print(CheckpointFinding.of(Checkpoint.open(target), _ -> {}).toJson());
    } else {
      out().println("Copied checkpoint " + checkpoint.number() + " to " + target + ".");
    }
    return 0;
  }
}
