package io.dogear.base.thread;

/**
 * A thread of Dogear's own. The class tells such a thread from the program's threads, which are
 * saved in a checkpoint.
 */
public final class DogearThread extends Thread {
  /**
   * An unstarted daemon thread named {@code dogear-ROLE}, with none of the caller's thread locals.
   */
  public DogearThread(String role, Runnable body) {
    super(null, body, "dogear-".concat(role), 0, false);
    setDaemon(true);
  }

  /** Starts a thread that reports its own failure, or whose failure does no harm. */
  public static Thread start(String role, Runnable body) {
    Thread thread = new DogearThread(role, body);
    thread.start();
    return thread;
  }
}
