package io.dogear.files.output;

import java.io.IOException;
import java.util.List;

/** A change of the {@code --output} folder that {@link JobOutput} has checked and not yet made. */
public final class OutputRollback {
  interface Change {
    List<String> make() throws IOException;
  }

  private final OutputEdits edits;
  private final Change change;

  OutputRollback(OutputEdits edits, Change change) {
    this.edits = edits;
    this.change = change;
  }

  /**
   * Makes the change, or none of it. If a kill interrupts this, a new plan finishes the work.
   *
   * @return lines that tell the user what was moved or cut off
   */
  public List<String> apply() throws IOException {
    try {
      return change.make();
    } catch (IOException e) {
      IOException failure =
          new IOException(
              "the files of --output could not be prepared (%s). No output is lost; make room or remove the cause, and run the command again"
                  .formatted(e.getMessage()),
              e);
      try {
        edits.undo();
      } catch (IOException also) {
        failure.addSuppressed(also);
      }
      throw failure;
    }
  }

  /**
   * Puts the folder back as it was before {@link #apply}, once no rank is alive. What the ranks
   * have printed meanwhile is kept in the job directory.
   */
  public void revert() throws IOException {
    edits.undo();
  }
}
