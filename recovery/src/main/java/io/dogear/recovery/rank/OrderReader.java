package io.dogear.recovery.rank;

import com.grack.nanojson.JsonObject;
import io.dogear.base.thread.Agent;
import io.dogear.base.thread.AgentThread;
import io.dogear.ckpt.cut.CheckpointAgent;
import io.dogear.recovery.control.ControlFile;
import io.dogear.recovery.control.SupervisorOrders;

/**
 * Reads the {@link SupervisorOrders} and passes them on to the rank's agent. Rank 0 polls often,
 * and tells the other ranks by markers. The other ranks poll only once a beat, to learn that a
 * checkpoint is near.
 */
final class OrderReader implements Agent {
  private static final long MIN_POLL_NANOS = 1_000_000;
  private static final long MAX_POLL_NANOS = 50_000_000;

  private final ControlFile file;
  private final boolean leads;
  private final long beatNanos;
  private final CheckpointAgent agent;
  private final AgentThread thread;
  private volatile long lastActivityNanos = System.nanoTime();
  private SupervisorOrders obeyed = SupervisorOrders.NONE;

  OrderReader(RankArguments arguments, long beatNanos, CheckpointAgent agent, AgentThread thread) {
    this.file = arguments.files().orders();
    this.leads = arguments.rank() == 0;
    this.beatNanos = beatNanos;
    this.agent = agent;
    this.thread = thread;
  }

  /** Polls often for a while, since orders are about to come. */
  void expectOrders() {
    lastActivityNanos = System.nanoTime();
    thread.wake();
  }

  @Override
  public long doWork() {
    JsonObject json = file.poll();
    if (json != null) {
      obey(SupervisorOrders.fromJson(json));
    }
    long quietNanos = System.nanoTime() - lastActivityNanos;
    return leads ? Math.clamp(quietNanos / 16, MIN_POLL_NANOS, MAX_POLL_NANOS) : beatNanos;
  }

  /** If this throws, the next poll repeats every step, which does no harm. */
  private void obey(SupervisorOrders orders) {
    if (leads && orders.committed() > obeyed.committed()) {
      agent.end(orders.committed(), true);
    }
    if (leads && orders.ended() > Math.max(obeyed.ended(), orders.committed())) {
      agent.end(orders.ended(), false);
    }
    boolean requested = leads && orders.requested() > Math.max(obeyed.requested(), orders.ended());
    if (requested || orders.warnings() > obeyed.warnings()) {
      agent.warmUp();
    }
    if (requested) {
      agent.request(orders.requested(), orders.stop());
    }
    if (!orders.equals(obeyed)) {
      lastActivityNanos = System.nanoTime();
    }
    obeyed = orders;
  }
}
