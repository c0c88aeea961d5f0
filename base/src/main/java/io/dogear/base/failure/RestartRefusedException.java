package io.dogear.base.failure;

/**
 * A checkpoint is intact, but can't be resumed here because classes, the JDK or a file have
 * changed. The user must decide what to do, so nothing is deleted and no older checkpoint is tried.
 */
public class RestartRefusedException extends RuntimeException {
  /** Names the difference and the way out. */
  public RestartRefusedException(String difference) {
    super(difference);
  }
}
