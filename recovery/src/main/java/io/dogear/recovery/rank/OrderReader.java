package io.dogear.recovery.rank;

import com.grack.nanojson.JsonObject;
import io.dogear.base.thread.Agent;
import io.dogear.base.thread.AgentThread;
import io.dogear.ckpt.cut.CheckpointAgent;
import io.dogear.recovery.control.SupervisorOrders;

/**
 * Reads the {@link SupervisorOrders} and passes them on to the rank's agent. Rank 0 polls often,
 * and tells the other ranks by markers. Those ranks poll less often the more hosts there are. A
 * rank that sees a request for itself need not wait for rank 0's cut.
 */
final class OrderReader implements Agent {
  private static final long MIN_POLL_NANOS = 1_000_000;
  private static final long MAX_POLL_NANOS = 50_000_000;

  /** Limits all ranks together to 200 reads a second on a shared file system. */
  private static final long POLL_NANOS_PER_READER = 5_000_000;

  private final ControlRoute route;
  private final boolean leads;
  private final long followerNanos;
  private final CheckpointAgent agent;
  private final AgentThread thread;
  private volatile long lastActivityNanos = System.nanoTime();
  private SupervisorOrders obeyed = SupervisorOrders.NONE;

  /**
   * A reader that has seen no orders.
   *
   * @param readers about how many ranks read the file itself as often as this one polls
   */
  OrderReader(
      ControlRoute route, int rank, int readers, CheckpointAgent agent, AgentThread thread) {
    this.route = route;
    this.leads = rank == 0;
    this.followerNanos = Math.max(MAX_POLL_NANOS, readers * POLL_NANOS_PER_READER);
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
    JsonObject json = route.poll(ControlRoute.Bulletin.ORDERS);
    if (json != null) {
      obey(SupervisorOrders.fromJson(json));
    }
    long quietNanos = System.nanoTime() - lastActivityNanos;
    return leads ? Math.clamp(quietNanos / 16, MIN_POLL_NANOS, MAX_POLL_NANOS) : followerNanos;
  }

  /** If this throws, the next poll repeats every step, which does no harm. */
  private void obey(SupervisorOrders orders) {
    if (leads && orders.committed() > obeyed.committed()) {
      agent.end(orders.committed(), true);
    }
    if (leads && orders.ended() > Math.max(obeyed.ended(), orders.committed())) {
      agent.end(orders.ended(), false);
    }
    boolean requested = orders.requested() > Math.max(obeyed.requested(), orders.ended());
    if (requested || orders.warnings() > obeyed.warnings()) {
      agent.warmUp(requested && orders.stop());
    }
    if (requested) {
      agent.request(orders.requested(), orders.stop(), orders.committed());
    }
    // A record's own equals would cost every job's start the linking of method handles.
    if (!orders.toJson().equals(obeyed.toJson())) {
      lastActivityNanos = System.nanoTime();
    }
    obeyed = orders;
  }
}
