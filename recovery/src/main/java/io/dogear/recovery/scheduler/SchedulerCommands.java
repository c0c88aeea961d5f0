package io.dogear.recovery.scheduler;

import io.dogear.recovery.launch.cluster.SiteCommand;
import java.io.IOException;
import java.util.List;

/** Runs a scheduler's own commands, such as {@code squeue}. */
interface SchedulerCommands {
  SchedulerCommands REAL =
      words -> {
        String output = SiteCommand.output(List.of(words));
        if (output == null) {
          throw new IOException("the command '" + String.join(" ", words) + "' failed");
        }
        return output;
      };

  /**
   * What the command prints, without the white space around it.
   *
   * @throws IOException if the command is missing, fails or hangs
   */
  String output(String... words) throws IOException;
}
