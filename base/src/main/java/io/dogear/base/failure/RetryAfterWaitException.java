package io.dogear.base.failure;

/**
 * A rank waits for something that it expects to end, such as a child process. Up to a limit, the
 * wait does not count against the rank's time to find a place to be saved.
 */
public final class RetryAfterWaitException extends RetryLaterException {
  private final long limitNanos;

  /** Puts the cut off for this reason. One checkpoint waits no longer than the limit in all. */
  public RetryAfterWaitException(String reason, long limitNanos) {
    super(reason);
    this.limitNanos = limitNanos;
  }

  /** How long after its first try a checkpoint may still wait. */
  public long limitNanos() {
    return limitNanos;
  }
}
