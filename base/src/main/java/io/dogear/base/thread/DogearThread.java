package io.dogear.base.thread;

/**
 * A thread of Dogear's own. The class tells such a thread from the program's threads, which are
 * saved in a checkpoint.
 */
public final class DogearThread extends Thread {
  /** Beside the program's group, so that threads which a library starts for us are not in that. */
  private static final ThreadGroup GROUP = new ThreadGroup(rootGroup(), "dogear");

  /**
   * An unstarted daemon thread named {@code dogear-ROLE}, with none of the caller's thread locals.
   */
  public DogearThread(String role, Runnable body) {
    super(GROUP, body, "dogear-".concat(role), 0, false);
    setDaemon(true);
  }

  /** Starts a thread that reports its own failure, or whose failure does no harm. */
  public static Thread start(String role, Runnable body) {
    Thread thread = new DogearThread(role, body);
    thread.start();
    return thread;
  }

  /** Whether a thread is one of these, or was started by a library that one of these called. */
  public static boolean isInGroup(Thread thread) {
    return GROUP.parentOf(thread.getThreadGroup());
  }

  private static ThreadGroup rootGroup() {
    ThreadGroup root = Thread.currentThread().getThreadGroup();
    while (root.getParent() != null) {
      root = root.getParent();
    }
    return root;
  }
}
