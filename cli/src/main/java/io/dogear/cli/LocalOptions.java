package io.dogear.cli;

import io.dogear.cli.command.OptionTable;
import io.dogear.recovery.supervisor.JobSettings;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** The options for checkpoints on each host's own disk. */
final class LocalOptions {
  private static final int DEFAULT_SET_SIZE = 4;

  private @Nullable Path directory;
  private @Nullable Integer setSize;

  void declare(OptionTable options) {
    options.path(
        "--local-dir=PATH",
        given -> directory = given,
        "Write checkpoints to this directory on each host's own disk first, protect them with parity on other hosts, and copy them to the job directory in the background. A stop and a named checkpoint always go to the job directory.");
    options.number(
        "--parity-set=K",
        given -> setSize = given,
        "With --local-dir, the most hosts that protect each other, except that a host which would be alone joins a set. A checkpoint survives the loss of one host in each set, and parity takes 1/(K-1) more space. Default: 4.");
  }

  /** The settings, or null if the job uses only its job directory. */
  JobSettings.@Nullable Local settings(ProgramOptions program) {
    if (directory == null) {
      if (setSize != null) {
        throw program.misuse("--parity-set needs --local-dir");
      }
      return null;
    } else if (directory.toString().isBlank()) {
      throw program.misuse("--local-dir is empty; is a variable unset?");
    } else if (setSize != null && setSize < 2) {
      throw program.misuse("--parity-set must be at least 2");
    }
    return new JobSettings.Local(
        directory.toAbsolutePath(), setSize == null ? DEFAULT_SET_SIZE : setSize);
  }
}
