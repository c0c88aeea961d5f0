package io.dogear.recovery.rank;

import com.grack.nanojson.JsonObject;
import io.dogear.ckpt.cut.BackgroundWork;
import io.dogear.ckpt.cut.Checkpointer;
import io.dogear.ckpt.cut.OutOfMemory;
import io.dogear.recovery.control.AttemptSpec;
import io.dogear.recovery.control.ControlFile;
import io.dogear.recovery.control.SupervisorOrders;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The thread that beats for a rank and reads the supervisor's {@link SupervisorOrders}. Rank 0
 * polls them; any other only looks as it beats, to learn that a checkpoint is near.
 */
final class SupervisorLink {
  private static final long MIN_POLL_NANOS = 1_000_000;
  private static final long MAX_POLL_NANOS = 50_000_000;

  private final ControlFile slot;
  private final Reporter reporter;
  private final boolean leads;
  private final long beatNanos;
  private final Thread thread;
  private volatile @Nullable Deputy deputy;
  private volatile long lastActivity = System.nanoTime();

  /** Preparing may take seconds, in which the liaison must go on beating. */
  private final BackgroundWork worker = new BackgroundWork("dogear-orders");

  private SupervisorOrders obeyed = SupervisorOrders.NONE;

  /** Who carries out orders, and how a rank gets ready for a cut. */
  private record Deputy(Checkpointer checkpointer, Runnable prepare) {}

  SupervisorLink(RankArguments placement, AttemptSpec assignment, Reporter reporter) {
    this.slot = placement.files().orders();
    this.reporter = reporter;
    this.leads = placement.rank() == 0;
    this.beatNanos = assignment.lease().rankBeatNanos(assignment.ranks());
    this.thread = Thread.ofPlatform().name("dogear-liaison").daemon().unstarted(this::run);
  }

  void start() {
    thread.setUncaughtExceptionHandler(reporter::broken);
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
      // A program may interrupt every thread that it finds, and that would end each wait at once.
      boolean _ = Thread.interrupted();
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
          obey(SupervisorOrders.fromJson(orders), ready);
        }
      } catch (OutOfMemoryError e) {
        // The program has filled the heap. It either makes room or fails by itself.
      }
    }
  }

  /** If this throws, the next look does it all again, which does no harm. */
  private void obey(SupervisorOrders orders, Deputy to) {
    if (orders.warnings() > obeyed.warnings()) {
      worker.add(() -> prepare(to));
    }
    if (leads && orders.committed() > obeyed.committed()) {
      to.checkpointer.end(orders.committed(), true);
    }
    if (leads && orders.ended() > Math.max(obeyed.ended(), orders.committed())) {
      to.checkpointer.end(orders.ended(), false);
    }
    if (leads && orders.requested() > Math.max(obeyed.requested(), orders.ended())) {
      worker.add(() -> begin(orders, to));
    }
    if (!orders.equals(obeyed)) {
      lastActivity = System.nanoTime();
    }
    obeyed = orders;
  }

  private void begin(SupervisorOrders orders, Deputy to) {
    prepare(to);
    try {
      to.checkpointer.request(orders.requested(), orders.stop());
    } catch (OutOfMemoryError e) {
      reporter.declined(orders.requested(), OutOfMemory.advice(e));
    }
  }

  private static void prepare(Deputy to) {
    try {
      OutOfMemory.requireHeadroom();
      to.prepare.run();
    } catch (RuntimeException | Error e) {
      // Preparing only saves time. The cut meets the same failure, and declines with its reason.
    }
  }
}
