package io.dogear.ckpt.store;

import java.nio.file.Path;

/** A supervisor has lost its job directory, and can change nothing in it. */
public final class Superseded extends RuntimeException {
  private Superseded(String message) {
    super(message);
  }

  static Superseded byAnother(Path directory) {
    return new Superseded("another supervisor has claimed " + directory);
  }

  static Superseded byDeletion(Path directory) {
    return new Superseded(
        "the job directory "
            + directory
            + " was deleted or moved while the job ran, so the job can't go on. If it was moved,"
            + " run the command again with the new --dir to resume");
  }
}
