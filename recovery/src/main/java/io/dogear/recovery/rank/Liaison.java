package io.dogear.recovery.rank;

import com.grack.nanojson.JsonObject;
import io.dogear.ckpt.cut.Checkpointer;
import io.dogear.recovery.control.Assignment;
import io.dogear.recovery.control.Orders;
import io.dogear.recovery.control.Slot;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The thread that beats for a rank and reads the supervisor's {@link Orders}. Rank 0 polls them;
 * any other only looks as it beats, to learn that a checkpoint is near.
 */
final class Liaison {
  private static final long MIN_POLL_NANOS = 1_000_000;
  private static final long MAX_POLL_NANOS = 50_000_000;
  private static final long MIN_BEAT_NANOS = 500_000_000;

  /** Bounds what all ranks together ask of a shared file system. */
  private static final long BEAT_NANOS_PER_RANK = 5_000_000;

  private final Slot slot;
  private final Reporter reporter;
  private final boolean leads;
  private final long beatNanos;
  private final Thread thread;
  private volatile @Nullable Deputy deputy;
  private volatile long lastActivity = System.nanoTime();
  private @Nullable Executor worker;
  private Orders obeyed = Orders.NONE;

  /** Who carries out orders, and how a rank gets ready for a cut. */
  private record Deputy(Checkpointer checkpointer, Runnable prepare) {}

  Liaison(Placement placement, Assignment assignment, Reporter reporter) {
    this.slot = placement.files().orders();
    this.reporter = reporter;
    this.leads = placement.rank() == 0;
    long wanted = Math.max(MIN_BEAT_NANOS, assignment.ranks() * BEAT_NANOS_PER_RANK);
    this.beatNanos = Math.min(wanted, assignment.lease().toNanos() / 4);
    this.thread = Thread.ofPlatform().name("dogear-liaison").daemon().unstarted(this::run);
  }

  void start() {
    thread.start();
  }

  /** Orders wait until this has been called. */
  void serve(Checkpointer checkpointer, Runnable prepare) {
    deputy = new Deputy(checkpointer, prepare);
  }

  /** Looks often for a while, since orders are about to come. */
  void expectOrders() {
    lastActivity = System.nanoTime();
    LockSupport.unpark(thread);
  }

  private void run() {
    long lastBeat = System.nanoTime();
    while (true) {
      long quiet = System.nanoTime() - lastActivity;
      LockSupport.parkNanos(
          leads ? Math.clamp(quiet / 16, MIN_POLL_NANOS, MAX_POLL_NANOS) : beatNanos);
      try {
        if (System.nanoTime() - lastBeat >= beatNanos) {
          lastBeat = System.nanoTime();
          reporter.send();
        }
        Deputy ready = deputy;
        JsonObject orders = ready == null ? null : slot.poll();
        if (ready != null && orders != null) {
          obey(Orders.fromJson(orders), ready);
        }
      } catch (OutOfMemoryError e) {
        // The program has filled the heap. It either makes room or fails by itself.
      }
    }
  }

  private void obey(Orders orders, Deputy to) {
    Orders before = obeyed;
    obeyed = orders;
    if (orders.warnings() > before.warnings()) {
      inOrder(to.prepare);
    }
    if (leads && orders.ended() > before.ended()) {
      inOrder(() -> to.checkpointer.end(orders.ended(), orders.committed()));
    }
    if (leads && orders.requested() > Math.max(before.requested(), orders.ended())) {
      inOrder(to.prepare);
      inOrder(() -> to.checkpointer.request(orders.requested(), orders.stop()));
    }
  }

  /** Preparing may take seconds, in which this thread must go on beating. */
  private void inOrder(Runnable work) {
    lastActivity = System.nanoTime();
    if (worker == null) {
      worker =
          Executors.newSingleThreadExecutor(
              Thread.ofPlatform().name("dogear-orders").daemon().factory());
    }
    worker.execute(work);
  }
}
