package io.dogear.base.failure;

/**
 * A rank holds state that can't be restored exactly, so it is not saved. The job runs on. The
 * message names the thing, the path to it and the way out.
 */
public class CheckpointDeclinedException extends RuntimeException {
  /** Declines for this reason. */
  public CheckpointDeclinedException(String reason) {
    super(reason);
  }
}
