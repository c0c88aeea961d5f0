package io.dogear.cli;

import com.grack.nanojson.JsonObject;
import io.dogear.cli.command.BaseCommand;
import io.dogear.recovery.control.EventJournal;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;

/** {@code dogear demo}. */
@Command(
    name = "demo",
    header = "Watch a job survive SIGKILL.",
    description =
        "Runs a heat solver on four ranks twice: unbroken, and then killed just after a checkpoint"
            + " with messages in flight. Exits with 0 if the results are the same bit for bit.")
final class DemoCommand extends BaseCommand {
  private static final int RANKS = 4;
  private static final int SIDE = 256;
  private static final int STEPS = 2000;
  private static final int VICTIM = 2;

  @Override
  public Integer call() throws IOException, InterruptedException {
    try (HeatJob job = new HeatJob(RANKS, SIDE, STEPS)) {
      print("1. Heat, an MPI program with no checkpoint code, runs on " + RANKS + " ranks.");
      String unbroken = job.run(List.of(), List.of(), ProcessBuilder.Redirect.INHERIT);
      print("   " + unbroken);

      print(
          "\n2. It runs again. Halfway, Dogear checkpoints it and rank "
              + VICTIM
              + " gets SIGKILL.");
      // Amid the sends of a step, so that the neighbours' halos have not been received.
      long call = STEPS / 2 * HeatJob.CALLS_PER_STEP + 4;
      List<String> options = List.of("--verbose", "--at", VICTIM + ":" + call + ":kill");
      String recovered = job.run(List.of(), options, ProcessBuilder.Redirect.INHERIT);
      print("   " + recovered);

      String fault = fault(EventJournal.read(job.files()), unbroken, recovered);
      print(
          "\n3. "
              + Objects.requireNonNullElse(
                  fault, "The recovered result equals the unbroken one, bit for bit."));
      return fault == null ? 0 : 1;
    }
  }

  private static @Nullable String fault(
      List<JsonObject> events, String unbroken, String recovered) {
    if (events.stream().noneMatch(event -> "resuming".equals(event.get("event")))) {
      return "FAILED: the job was not resumed from a checkpoint.";
    } else if (events.stream().noneMatch(event -> event.getLong("inFlight") > 0)) {
      return "FAILED: no message was in flight.";
    }
    return !unbroken.isEmpty() && unbroken.equals(recovered) ? null : "FAILED: the results differ.";
  }

  private void print(String line) {
    out().println(line);
    out().flush();
  }
}
