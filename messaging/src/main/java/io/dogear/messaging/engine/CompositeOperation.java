package io.dogear.messaging.engine;

import io.dogear.messaging.MpiErrorException;

/**
 * An operation made of others, such as a collective. The engine calls it a task. A task advances
 * only on one of the program's threads, so it may run the program's code.
 */
public abstract class CompositeOperation extends Operation {
  /**
   * Does what can be done without waiting. Called when the task starts, and then until it ends.
   *
   * @return whether it did anything
   */
  protected abstract boolean advance(Engine engine);

  /** The bytes that the status of the complete task counts, as those of a read from a file. */
  public long statusBytes() {
    return 0;
  }

  protected final void complete() {
    markComplete();
  }

  protected final void fail(MpiErrorException cause) {
    markFailed(cause);
    markComplete();
  }
}
