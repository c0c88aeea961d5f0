package io.dogear.messaging.engine;

import io.dogear.messaging.MpiErrorException;

/**
 * An operation made of others, such as a collective. It advances only on a thread of the program,
 * so it may run the program's code.
 */
public abstract class CompositeOperation extends Operation {
  /** A task that has not started. */
  protected CompositeOperation() {}

  /**
   * Does what can be done without waiting. Called when the task starts, and then until it ends.
   *
   * @return whether it did anything
   */
  protected abstract boolean advance(Engine engine);

  /** Ends the task well. */
  protected final void complete() {
    markComplete();
  }

  /** Ends the task badly. */
  protected final void fail(MpiErrorException cause) {
    markFailed(cause);
    markComplete();
  }
}
