package io.dogear.store.disk;

import java.io.IOException;
import java.nio.file.Path;

/**
 * An fsync has failed, so some of a file's bytes may be lost. Linux reports such a loss only once,
 * and a later fsync that succeeds proves nothing. A file that could not be opened is another case.
 */
public final class FailedFsyncException extends IOException {
  /** Names the file and the system's error. */
  public FailedFsyncException(Path file, IOException cause) {
    super(file + ": " + cause.getMessage(), cause);
  }
}
