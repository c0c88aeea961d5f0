package io.dogear.base.failure;

/**
 * A rank holds state that can't be restored exactly, so the rank is not saved. The job runs on. The
 * message names the state, the path to it, and what the user can do.
 */
public class CheckpointDeclinedException extends RuntimeException {
  public CheckpointDeclinedException(String reason) {
    super(reason);
  }
}
