package io.dogear.base.failure;

/** A rank can't be saved at this call, but may be at a later one. */
public class RetryAtNextCallException extends CheckpointDeclinedException {
  /** Puts the cut off for this reason, which is reported if no later call will do. */
  public RetryAtNextCallException(String reason) {
    super(reason);
  }
}
