package io.dogear.base.failure;

/**
 * A rank can't be saved just now, for a reason that lies outside the calling thread. A later try
 * may succeed, even in the same call.
 */
public class RetryLaterException extends RetryAtNextCallException {
  /** Puts the cut off for this reason, which is reported if no later try succeeds. */
  public RetryLaterException(String reason) {
    super(reason);
  }
}
