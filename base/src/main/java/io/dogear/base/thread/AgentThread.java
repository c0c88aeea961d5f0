package io.dogear.base.thread;

import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Runs one {@link Agent}. The thread outlives a full heap, since the program either makes room or
 * fails by itself. Any other failure goes to the policy of its {@link ServiceThreads}.
 */
public final class AgentThread {
  /** How long a full heap is left alone. Each try costs a full garbage collection. */
  private static final long FULL_HEAP_NANOS = 100_000_000;

  private final ServiceThreads owner;
  private final String role;
  private volatile @Nullable Thread thread;

  AgentThread(ServiceThreads owner, String role) {
    this.owner = owner;
    this.role = role;
  }

  /** Starts the thread. An agent that needs {@link #wake} is made after its thread. */
  public void start(Agent agent) {
    start(agent, 0);
  }

  /** Starts the thread, with a pause before the agent's first step. */
  public void start(Agent agent, long firstIdleNanos) {
    Thread made = owner.newThread(role, () -> run(agent, firstIdleNanos));
    thread = made;
    made.start();
  }

  /** From any thread: has the agent do its next step now. Allocates nothing. */
  public void wake() {
    LockSupport.unpark(thread);
  }

  private static void run(Agent agent, long firstIdleNanos) {
    for (long idleNanos = firstIdleNanos; idleNanos != Agent.DONE; idleNanos = step(agent)) {
      // A program may interrupt every thread that it finds, and that would end each wait at once.
      boolean _ = Thread.interrupted();
      LockSupport.parkNanos(idleNanos);
    }
  }

  private static long step(Agent agent) {
    try {
      return agent.doWork();
    } catch (OutOfMemoryError e) {
      return FULL_HEAP_NANOS;
    }
  }
}
