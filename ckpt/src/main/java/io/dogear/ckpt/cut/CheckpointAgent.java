package io.dogear.ckpt.cut;

import static java.util.Objects.requireNonNull;

import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.base.thread.Agent;
import io.dogear.messaging.call.Call;
import io.dogear.messaging.call.Rank;
import io.dogear.messaging.call.SafepointHandler;
import io.dogear.messaging.engine.Marker;
import io.dogear.messaging.engine.Traffic;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs the {@link CutProtocol} for one rank. The agent has no thread or clock of its own, and none
 * of its steps waits, so a seeded simulation runs it as a rank does.
 *
 * <p>Three threads take part. A thread of the program takes the cut in {@link #atSafepoint}. The
 * helper calls {@link #doWork}, which takes the cut if the program makes no call. The helper also
 * moves frames from the cut until the checkpoint ends, because the program may compute for an hour.
 * The {@link ShareWriter}'s thread makes the share durable.
 *
 * <p>A failure in a checkpoint's own work, on any thread, declines that checkpoint and never
 * reaches the program. A failure inside the engine on the helper comes out of {@link #doWork}.
 *
 * <p>All fields that are not thread-safe by type belong to whoever holds the rank's engine.
 */
public final class CheckpointAgent implements Agent, SafepointHandler {
  /** How often a rank whose calls never have to wait is made to look for bookmarks. */
  private static final long TICK_NANOS = 50_000_000;

  private static final long POLL_NANOS = 500_000;

  /** How long the helper leaves a full heap alone. Each try costs a full garbage collection. */
  private static final long NO_ROOM_NANOS = 1_000_000_000;

  /**
   * How long the program may go without a call before the helper cuts. Stopping a thread that
   * computes makes the JVM compile its code again.
   */
  private static final long COMPUTING_NANOS = 200_000_000;

  private static final int NO_ROOM = -1;
  private static final int MAX_CATCH_UP_PASSES = 16;
  private static final String GIVEN_UP = "the checkpoint was given up; 'dogear status' says why";

  private final Rank rank;
  private final ShareWriter shares;
  private final CheckpointListener listener;
  private final LongSupplier clock;
  private final Runnable wakeHelper;
  private final CutProtocol protocol;
  private final Queue<Runnable> commands = new ConcurrentLinkedQueue<>();
  private final List<CheckpointWait> waits = new ArrayList<>();
  private final PendingDecline failure = new PendingDecline();
  private volatile boolean helping;
  private volatile boolean closed;
  private @Nullable PendingShare share;
  private @Nullable String ownDecline;

  private long lastSafepointNanos;

  /** The thread that is taking a cut right now, if any, and the call that it is in. */
  private @Nullable Thread cutter;

  private @Nullable Call cutCall;
  private boolean cutterCommunicated;

  /**
   * An agent that receives the markers of this rank's engine.
   *
   * @param clock gives nanoseconds, as {@link System#nanoTime} does
   * @param wakeHelper has {@link #doWork} called soon, and allocates nothing
   */
  public CheckpointAgent(
      Rank rank,
      ShareWriter shares,
      CheckpointListener listener,
      LongSupplier clock,
      Runnable wakeHelper) {
    this.rank = rank;
    this.shares = shares;
    this.listener = listener;
    this.clock = clock;
    this.wakeHelper = wakeHelper;
    this.protocol = new CutProtocol(rank.engine(), new ProtocolEffects());
    this.lastSafepointNanos = clock.getAsLong();
    rank.engine().onMarkers(this::onMarker);
  }

  /**
   * On one of Dogear's threads: does the slow parts of a first cut, which may take seconds.
   *
   * @param stops whether the job stops at the checkpoint, so that only the time until then counts
   */
  public void warmUp(boolean stops) {
    try {
      OutOfMemory.requireHeadroom();
      shares.warmUp(stops);
    } catch (RuntimeException | Error e) {
      // Warming up only saves time. The cut meets the same failure, and declines with its reason.
    }
  }

  /**
   * From any thread: starts a checkpoint. The rank's markers tell the other ranks.
   *
   * @param committed the newest checkpoint that has committed, which this rank may not have heard
   *     of
   */
  public void request(long number, boolean stop, long committed) {
    commands.add(() -> protocol.request(number, stop, committed));
    wake();
  }

  /** From any thread: ends a checkpoint, on all ranks. */
  public void end(long number, boolean committed) {
    commands.add(() -> protocol.end(number, committed));
    wake();
  }

  /** From any thread: has a checkpoint declined, unless it is over. Allocates nothing. */
  private void fail(Throwable cause, long number) {
    failure.note(number, cause);
    wake();
  }

  private void wake() {
    rank.arm();
    wakeHelper.run();
  }

  /** Whether the job is declared, so that the rank cuts only at its points. Any thread may ask. */
  public boolean isDeclared() {
    return protocol.points() != null;
  }

  /** Whether the rank has cut for a checkpoint that is not over. */
  public boolean hasCut() {
    return protocol.hasCut();
  }

  /** Whether the rank has heard of a checkpoint, and has yet to cut for it. */
  public boolean wantsCut() {
    return protocol.phase() == CutProtocol.Phase.WANTED;
  }

  /** Whether the rank can be saved while the program computes, and not only in its calls. */
  public boolean isSavableOutsideCalls() {
    return !isDeclared() && shares.isSavableOutsideCalls();
  }

  /** For the engine's holder: gives up the checkpoint in hand, on all ranks. */
  public void decline(String reason) {
    protocol.decline(protocol.number(), reason);
  }

  /** Whether a cut is being taken right now, on this thread or another. */
  public boolean isCutting() {
    return cutter != null;
  }

  /** Whether a declared rank has a checkpoint to cut for at a later point. */
  public boolean awaitsPoint() {
    return isDeclared() && protocol.phase() == CutProtocol.Phase.WANTED;
  }

  /**
   * The highest number that the rank has heard of, or {@link Long#MAX_VALUE} once none can come.
   */
  public long newestCheckpoint() {
    return closed ? CutProtocol.LAST : protocol.number();
  }

  CutProtocol protocol() {
    return protocol;
  }

  /** Throws unless the rank can still communicate. */
  public void requireOpen() {
    if (closed) {
      throw new IllegalStateException("MPI has been finalized");
    }
  }

  /**
   * For the program: checkpoints the job, with this rank saved in this call.
   *
   * @return whether this JVM was resumed from that checkpoint
   * @throws CheckpointDeclinedException if the checkpoint was not committed
   */
  public boolean checkpointHere(@Nullable String name) {
    rank.enter();
    try {
      return (Boolean) requireNonNull(rank.await(ask(name)));
    } finally {
      rank.exit();
    }
  }

  CheckpointWait ask(@Nullable String name) {
    if (newestCheckpoint() == CutProtocol.LAST) {
      throw new CheckpointDeclinedException("MPI has been finalized");
    }
    CheckpointWait wait = new CheckpointWait(protocol.number());
    waits.add(wait);
    listener.ask(name, protocol.number());
    return wait;
  }

  @Override
  public Next atSafepoint(Call call) {
    lastSafepointNanos = clock.getAsLong();
    if (cutter != null) {
      cutterCommunicated |= cutter.equals(Thread.currentThread());
      return Next.PROCEED_ARMED;
    }
    if (!mustStandStill()) {
      // A checkpoint may have been given up already, by a marker that is still in a channel.
      int passes = 0;
      while (serve() > 0 && passes < MAX_CATCH_UP_PASSES) {
        passes++;
      }
      if (protocol.phase() == CutProtocol.Phase.WANTED) {
        attempt(call);
      }
    }
    if (mustStandStill()) {
      return Next.HOLD;
    }
    boolean again = protocol.phase() == CutProtocol.Phase.WANTED || failure.isPending();
    return again ? Next.PROCEED_ARMED : Next.PROCEED;
  }

  private boolean mustStandStill() {
    return protocol.mustStandStill() && !protocol.mayHoldOthersUp(clock.getAsLong());
  }

  private void attempt(@Nullable Call call) {
    PointAgreement points = protocol.points();
    long start = clock.getAsLong();
    cutter = Thread.currentThread();
    cutCall = call;
    try {
      if (call instanceof CheckpointWait && points != null && !points.isStanding()) {
        protocol.decline(
            protocol.number(),
            "the program asked for a checkpoint outside a checkpoint point; in a job with declared state, call DeclaredState.checkpoint");
      }
      protocol.attempt(rank.calls(), call != null, clock);
      if (protocol.phase() == CutProtocol.Phase.DRAINING) {
        requireNonNull(share).paused(clock.getAsLong() - start);
        rank.admitHelper();
        helping = true;
        wakeHelper.run();
        listener.cut(protocol.number());
      }
    } catch (OutOfMemoryError e) {
      outOfMemory(e);
    } finally {
      cutter = null;
      cutCall = null;
    }
  }

  /**
   * Runs the commands and moves frames. Returns how many frames moved, or {@link #NO_ROOM}. A frame
   * that the heap has no room for waits in its channel, as it would without a checkpoint.
   */
  private int serve() {
    try {
      protocol.retryEnd();
      failure.decline(protocol);
      // A command stays queued until it has run, and running one twice does no harm.
      for (Runnable command; (command = commands.peek()) != null; commands.remove()) {
        command.run();
      }
      return rank.engine().moveFrames();
    } catch (OutOfMemoryError e) {
      outOfMemory(e);
      return NO_ROOM;
    }
  }

  /** The protocol lets no checkpoint commit of which a marker is lost here. */
  void onMarker(int peer, Marker marker, long missingFrames) {
    try {
      protocol.onMarker(peer, marker, missingFrames);
    } catch (OutOfMemoryError e) {
      outOfMemory(e);
    }
  }

  private void outOfMemory(OutOfMemoryError e) {
    if (protocol.hasLostFrames()) {
      listener.broken(Thread.currentThread(), e);
    } else if (protocol.phase() != CutProtocol.Phase.IDLE && !isShareWithWriter()) {
      fail(e, protocol.number());
    }
  }

  /**
   * From then on only the writer may fail the checkpoint. A share that it reports as saved may be
   * committed, and the program must not be told otherwise.
   */
  private boolean isShareWithWriter() {
    return protocol.phase() == CutProtocol.Phase.DRAINED && share == null;
  }

  /**
   * The helper's step. It arms the rank's safepoint now and then. If the program has not answered
   * by the next time, it is computing, and the helper looks for bookmarks in its place.
   */
  @Override
  public long doWork() {
    if (closed) {
      return DONE;
    }
    if (!helping) {
      helping = failure.isPending() || rank.isArmed();
      rank.arm();
      if (!helping) {
        return TICK_NANOS;
      }
      rank.inviteHelper();
    }
    if (!rank.tryEnterAsHelper()) {
      return POLL_NANOS;
    }
    try {
      return closed ? DONE : help();
    } finally {
      rank.exit();
    }
  }

  private long help() {
    int moved = serve();
    if (protocol.phase() == CutProtocol.Phase.WANTED
        && cutter == null
        && !isDeclared()
        && clock.getAsLong() - lastSafepointNanos > COMPUTING_NANOS
        && shares.isSavableOutsideCalls()) {
      attempt(null);
    }
    boolean idle =
        protocol.phase() == CutProtocol.Phase.IDLE && !failure.isPending() && cutter == null;
    if (idle && (moved == NO_ROOM || !(rank.isArmed() || rank.engine().hasBacklog()))) {
      helping = false;
      rank.dismissHelper();
    }
    return moved == NO_ROOM
        ? NO_ROOM_NANOS
        : moved > 0 && helping ? 0 : idle ? TICK_NANOS : POLL_NANOS;
  }

  /** Takes part in no more checkpoints. */
  public void close() {
    rank.enter();
    try {
      if (!closed) {
        protocol.leave();
      }
      closed = true;
    } finally {
      rank.exit();
    }
  }

  private final class ProtocolEffects implements CutProtocol.Effects {
    @Override
    public void wanted() {
      ownDecline = null;
      rank.arm();
    }

    @Override
    public Consumer<Traffic> capture(long number) {
      try {
        return captureShare(number);
      } catch (CheckpointDeclinedException e) {
        if (protocol.wants(number)) {
          listener.obstructed(number, e);
        }
        throw e;
      }
    }

    private PendingShare captureShare(long number) {
      discardShare();
      boolean declared = isDeclared();
      // Only an armed rank shows the agent every call, and every thread that waits in one.
      rank.arm();
      cutterCommunicated = false;
      PendingShare captured =
          shares.capture(
              number,
              cutCall,
              protocol.stops(),
              () -> protocol.wants(number) && isDeclared() == declared && !closed);
      if (cutterCommunicated || !protocol.wants(number)) {
        shares.discard(captured);
      } else {
        share = captured;
      }
      if (share == null) {
        throw new CheckpointDeclinedException(
            "the program made an MPI call while the rank was being saved; an org.crac Resource must not communicate");
      }
      return captured;
    }

    private void discardShare() {
      PendingShare unwritten = share;
      share = null;
      if (unwritten != null) {
        shares.discard(unwritten);
      }
    }

    @Override
    public void drained(long number) {
      if (failure.isPendingFor(number)) {
        return;
      }
      listener.drained(number);
      // The rank may have to stand still now.
      rank.arm();
      shares.write(requireNonNull(share), listener, CheckpointAgent.this::fail);
      share = null;
    }

    @Override
    public void declined(long number, DeclineReason reason) {
      ownDecline = reason.text();
      listener.declined(number, reason);
    }

    @Override
    public void ended(long number, boolean committed) {
      // The program's waits end first, and without allocating, so that a full heap can't hang them.
      String reason = committed ? null : ownDecline == null ? GIVEN_UP : ownDecline;
      for (int i = waits.size() - 1; i >= 0; i--) {
        if (waits.get(i).settle(number, reason)) {
          waits.remove(i);
        }
      }
      discardShare();
      if (number != CutProtocol.LAST) {
        shares.ended(number);
      }
    }
  }
}
