package io.dogear.store;

import java.nio.file.Path;

/** A supervisor has lost its job directory, and can change nothing in it. */
public final class SupersededException extends RuntimeException {
  private SupersededException(String message) {
    super(message);
  }

  static SupersededException byAnother(Path directory) {
    return new SupersededException("another supervisor has claimed " + directory);
  }

  static SupersededException byDeletion(Path directory) {
    return new SupersededException(
        "the job directory "
            + directory
            + " was deleted or moved while the job ran, so the job can't go on. If it was moved,"
            + " run the command again with the new --dir to resume");
  }
}
