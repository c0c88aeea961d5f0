package io.dogear.base.thread;

/**
 * Work that is done a step at a time, and never waits inside a step for another thread. An {@link
 * AgentThread} runs an agent in a rank, and a seeded loop runs the same agent in a test.
 */
public interface Agent {
  /** What {@link #doWork} returns when the agent has finished for good. */
  long DONE = -1;

  /** What {@link #doWork} returns when there is nothing to do until the agent is woken. */
  long UNTIL_WOKEN = Long.MAX_VALUE;

  /** Does one step, and returns how many nanoseconds may pass before the next. */
  long doWork();
}
