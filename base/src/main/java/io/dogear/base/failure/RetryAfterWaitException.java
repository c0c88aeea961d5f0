package io.dogear.base.failure;

/**
 * A rank waits for something that it expects to end, such as a child process. Whoever throws this
 * limits the wait, so the wait does not count against the rank's time to find a place to be saved.
 */
public final class RetryAfterWaitException extends RetryLaterException {
  /** Puts the cut off for this reason. */
  public RetryAfterWaitException(String reason) {
    super(reason);
  }
}
