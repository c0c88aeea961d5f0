package io.dogear.recovery.check;

import io.dogear.cli.process.Installation;
import io.dogear.cli.process.ParentWatchdog;
import io.dogear.recovery.control.JobStatus;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** What Dogear's own tests do with a {@link Job}, beyond the users' API. */
public final class Harness {
  private Harness() {}

  /** From now on starts the job's commands through another, which gets them as its last words. */
  public static Job through(Job job, List<String> gateway) {
    // Beyond a gateway this process may be out of sight, so the command is not tied to it.
    List<String> tie = gateway.isEmpty() ? List.of(ParentWatchdog.option()) : List.of();
    job.launcher.command =
        temporary -> {
          List<String> words = new ArrayList<>(gateway);
          words.addAll(Installation.current().command(temporary, tie));
          return words;
        };
    return job;
  }

  /** Starts {@code dogear} with exactly these arguments. */
  public static Run launch(Job job, List<String> arguments) {
    return job.launcher.start(arguments);
  }

  /** Starts any process in the job's working directory, to be killed with the job. */
  public static Run launch(Job job, ProcessBuilder builder) throws IOException {
    return job.launcher.start(builder);
  }

  /** The words that stand for {@code dogear}. */
  public static List<String> dogear(Job job) throws IOException {
    return Installation.current().command(Files.createDirectories(scratch(job)), List.of());
  }

  /** The directory in which the job's commands keep their scratch files. */
  public static Path scratch(Job job) {
    return job.launcher.temporary;
  }

  /** The supervisor's latest status, or null. */
  public static JobStatus status(Job job) {
    return job.status();
  }

  /** The class path of the command itself. */
  public static String productClassPath() {
    return Installation.current().classPath();
  }
}
