package io.dogear.recovery.supervisor;

/** How one attempt ended. What follows from it is for {@link RestartPolicy} to say. */
sealed interface AttemptOutcome {
  /** Every rank exited with 0. */
  record Finished() implements AttemptOutcome {}

  /** The job was stopped with nothing lost since this checkpoint. */
  record Saved(long checkpoint) implements AttemptOutcome {}

  /** The job was stopped, and what it did since its last checkpoint is lost. */
  record Unsaved(int code, String reason) implements AttemptOutcome {}

  /** The program failed, or can't be run as things stand. Another attempt would do the same. */
  record Failed(int code, String reason) implements AttemptOutcome {}

  /** A rank was killed, crashed or froze. */
  record Lost(int code, String reason) implements AttemptOutcome {}

  /** A rank crashed as it restored a checkpoint, with no sign of whose fault that is. */
  record Crashed(String reason) implements AttemptOutcome {}

  /** The checkpoint that the attempt started from is no good. */
  record Unrestorable(String reason) implements AttemptOutcome {}
}
