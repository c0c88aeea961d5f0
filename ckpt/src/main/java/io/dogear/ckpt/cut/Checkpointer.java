package io.dogear.ckpt.cut;

import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.base.failure.RetryAtNextCallException;
import io.dogear.ckpt.log.MessageLog;
import io.dogear.messaging.call.Call;
import io.dogear.messaging.call.Rank;
import io.dogear.messaging.call.SafepointHandler;
import io.dogear.messaging.engine.Marker;
import io.dogear.messaging.engine.Traffic;
import io.dogear.store.RankDraft;
import io.dogear.store.RankReceipt;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Runs the {@link CutProtocol} for a real rank, on three threads. The program's own takes the cut.
 * A helper moves frames from then until the checkpoint ends, since the program may compute for an
 * hour. A writer makes the rank's share durable.
 *
 * <p>A failure in a checkpoint's own work, on any thread, declines that checkpoint and never
 * reaches the program. If the helper fails inside the engine, the rank is {@linkplain
 * CheckpointListener#broken broken}.
 *
 * <p>All fields that are not thread-safe by type belong to whoever holds the rank's engine.
 */
public final class Checkpointer implements SafepointHandler, AutoCloseable {
  /** How often a rank whose calls never have to wait is made to look for bookmarks. */
  private static final long TICK_NANOS = 50_000_000;

  private static final long POLL_NANOS = 500_000;

  /** How long the helper leaves a full heap alone. Each try costs a full garbage collection. */
  private static final long NO_ROOM_NANOS = 1_000_000_000;

  private static final int NO_ROOM = -1;
  private static final String GIVEN_UP = "the checkpoint was given up; 'dogear status' says why";
  private static final int MAX_CATCH_UP_PASSES = 16;

  /** Each holds a copy of the rank's state. More than this means that the disk is stuck. */
  private static final int MAX_UNWRITTEN_SHARES = 2;

  private final Rank rank;
  private final StateSource source;
  private final LongFunction<RankDraft> drafts;
  private final Path scratch;
  private final CheckpointListener listener;
  private final CutProtocol protocol;
  private final Queue<Runnable> commands = new ConcurrentLinkedQueue<>();
  private final List<OwnRequest> ownRequests = new ArrayList<>();
  private final PendingDecline failure = new PendingDecline();
  private final AtomicInteger unwritten = new AtomicInteger();
  private final BackgroundWork writer = new BackgroundWork("dogear-writer");

  /** Apart from the writer, so that a stuck write is not blamed on a later cut or drain. */
  private final BackgroundWork news = new BackgroundWork("dogear-news");

  private final Thread helper;
  private volatile boolean helping;
  private volatile boolean closed;
  private volatile boolean atPointsOnly;
  private @Nullable PendingShare share;

  private @Nullable Call atPoint;

  /** The call that the rank is being saved in, if it is. */
  private @Nullable Call cutting;

  private @Nullable String ownReason;
  private @Nullable LongPredicate script;
  private long scriptedCall;

  /** Becomes the rank's gate. {@code scratch} is a local directory for message logs. */
  public Checkpointer(
      Rank rank,
      StateSource source,
      LongFunction<RankDraft> drafts,
      Path scratch,
      CheckpointListener listener) {
    this.rank = rank;
    this.source = source;
    this.drafts = drafts;
    this.scratch = scratch;
    this.listener = listener;
    this.protocol = new CutProtocol(rank.engine(), new Effects());
    this.helper = Thread.ofPlatform().name("dogear-drain").daemon().unstarted(this::help);
    helper.setUncaughtExceptionHandler(listener::broken);
    rank.engine().onMarkers(this::onMarker);
    rank.setSafepointHandler(this);
    helper.start();
  }

  /** From any thread: starts a checkpoint. The rank's bookmarks tell the others. */
  public void request(long number, boolean stop) {
    submit(() -> protocol.request(number, stop));
  }

  /** From any thread: ends a checkpoint, on all ranks. */
  public void end(long number, boolean committed) {
    submit(() -> protocol.end(number, committed));
  }

  private void submit(Runnable command) {
    commands.add(command);
    wake();
  }

  /** From any thread: has a checkpoint declined, unless it is over. Allocates nothing. */
  private void fail(long number, Throwable cause) {
    failure.note(number, cause);
    wake();
  }

  private void wake() {
    rank.arm();
    LockSupport.unpark(helper);
  }

  /** For the engine's holder, when a checkpoint's work has found the heap full. */
  private void outOfMemory(OutOfMemoryError e) {
    if (protocol.hasLostFrames()) {
      listener.broken(Thread.currentThread(), e);
    } else if (protocol.phase() != CutProtocol.Phase.IDLE) {
      fail(protocol.number(), e);
    }
  }

  /** A checkpoint can't commit without a marker that is lost here, so losing one is safe. */
  private void onMarker(int peer, Marker marker, long missingFrames) {
    try {
      protocol.onMarker(peer, marker, missingFrames);
    } catch (OutOfMemoryError e) {
      outOfMemory(e);
    }
  }

  /**
   * Checkpoints the job, with this rank saved in this call.
   *
   * @return whether this JVM was resumed from that checkpoint
   * @throws CheckpointDeclinedException if it was not committed
   */
  public boolean checkpointHere(@Nullable String name) {
    rank.enter();
    try {
      return (Boolean) Objects.requireNonNull(rank.await(ask(name)));
    } finally {
      rank.exit();
    }
  }

  /** Inside a call: asks for a checkpoint, and gives the wait for its end. */
  public OwnRequest ask(@Nullable String name) {
    OwnRequest request = new OwnRequest(protocol.number());
    if (closed || protocol.number() == CutProtocol.LAST) {
      throw new CheckpointDeclinedException("MPI has been finalized");
    }
    ownRequests.add(request);
    listener.ask(name, protocol.number());
    return request;
  }

  /** From now on the rank cuts only inside {@link #passPoint}. */
  public void cutAtPointsOnly() {
    rank.enter();
    try {
      requireOpen();
      protocol.cutAtPointsOnly();
      atPoint = new PlainWait("checkpoint point", () -> !protocol.staysAtPoint());
      atPointsOnly = true;
    } finally {
      rank.exit();
    }
  }

  /** Whether {@link #cutAtPointsOnly} has been called. Any thread may ask. */
  public boolean cutsAtPointsOnly() {
    return atPointsOnly;
  }

  /** Throws unless the rank can still communicate. */
  public void requireOpen() {
    if (closed) {
      throw new IllegalStateException("MPI has been finalized");
    }
  }

  /**
   * Passes a checkpoint point, and cuts if the ranks agree on this one.
   *
   * @param meanwhile what else to do while standing there
   */
  public void passPoint(@Nullable Runnable meanwhile) {
    rank.enter();
    try {
      requireOpen();
      PointAgreement points = Objects.requireNonNull(protocol.points());
      if (points.isStanding()) {
        throw new IllegalStateException("this rank is inside a checkpoint point already");
      }
      points.arrive();
      try {
        if (meanwhile != null) {
          meanwhile.run();
        }
      } finally {
        rank.await(Objects.requireNonNull(atPoint));
        points.leave();
      }
    } finally {
      rank.exit();
    }
  }

  /** Has the rank ask for a checkpoint in each call whose number, from 1, passes the test. */
  public void cutAtCall(LongPredicate calls) {
    script = calls;
    rank.arm();
  }

  @Override
  public boolean atSafepoint(Call call) {
    if (cutting != null) {
      return true;
    }
    long callNumber = rank.calls();
    if (script != null && callNumber > Math.max(scriptedCall, rank.resumedAtCall())) {
      scriptedCall = callNumber;
      if (script.test(callNumber)) {
        awaitRequest(call);
      }
    }
    advance(call);
    return script != null || protocol.phase() == CutProtocol.Phase.WANTED || failure.isPending();
  }

  private void awaitRequest(Call call) {
    long after = protocol.number();
    if (after != CutProtocol.LAST) {
      listener.ask(null, after);
      // A checkpoint that waits for a declared point can't end while the rank waits here.
      while (protocol.number() == after
          && !(atPointsOnly && protocol.phase() == CutProtocol.Phase.WANTED)) {
        rank.pause(POLL_NANOS);
        advance(call);
      }
    }
  }

  private void advance(Call call) {
    // A checkpoint may have been given up already, by a marker that is still in a channel.
    int passes = 0;
    while (serve() > 0 && passes < MAX_CATCH_UP_PASSES) {
      passes++;
    }
    if (protocol.phase() == CutProtocol.Phase.WANTED) {
      attempt(call);
    }
    while (protocol.mustStandStill() && !protocol.mayHoldOthersUp(System.nanoTime())) {
      rank.pause(POLL_NANOS);
    }
  }

  private void attempt(Call call) {
    PointAgreement points = protocol.points();
    if (call instanceof OwnRequest && points != null && !points.isStanding()) {
      protocol.decline(
          protocol.number(), "it asked for one away from a point; use DeclaredState.checkpoint");
      return;
    }
    long start = System.nanoTime();
    cutting = call;
    try {
      protocol.attempt(rank.calls(), start);
    } catch (OutOfMemoryError e) {
      outOfMemory(e);
    } finally {
      cutting = null;
    }
    if (protocol.phase() == CutProtocol.Phase.DRAINING) {
      Objects.requireNonNull(share).paused(System.nanoTime() - start);
      rank.admitHelper();
      helping = true;
      LockSupport.unpark(helper);
      long number = protocol.number();
      try {
        news.add(() -> listener.cut(number));
      } catch (OutOfMemoryError e) {
        fail(number, e);
      }
    }
  }

  /**
   * Returns how many frames it moved, or {@link #NO_ROOM}. A frame that the heap has no room for
   * waits in its channel, as it would without a checkpoint.
   */
  private int serve() {
    try {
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

  private void help() {
    while (!closed) {
      // A program may interrupt every thread that it finds, and that would end each wait at once.
      boolean _ = Thread.interrupted();
      try {
        if (!helping) {
          tick();
          continue;
        }
        int moved = helpOnce();
        if (moved <= 0) {
          LockSupport.parkNanos(moved == NO_ROOM ? NO_ROOM_NANOS : POLL_NANOS);
        }
      } catch (OutOfMemoryError e) {
        // Nothing in the engine was under way. The program either makes room or fails by itself.
      }
    }
  }

  private void tick() {
    LockSupport.parkNanos(TICK_NANOS);
    if (failure.isPending() || (atPointsOnly && rank.isArmed())) {
      // The program is computing, and other ranks may be waiting for this one's answer.
      rank.inviteHelper();
      helping = true;
    }
    rank.arm();
  }

  private int helpOnce() {
    if (!rank.tryEnterAsHelper()) {
      return 0;
    }
    try {
      int moved = closed ? 0 : serve();
      boolean idle = protocol.phase() == CutProtocol.Phase.IDLE && !failure.isPending();
      if (idle && (moved == NO_ROOM || !rank.engine().hasBacklog())) {
        helping = false;
        rank.dismissHelper();
      }
      return moved;
    } finally {
      rank.exit();
    }
  }

  private void write(PendingShare drained) {
    long number = drained.number;
    try {
      source.force(number);
      RankReceipt receipt = drained.seal();
      listener.saved(number, receipt, drained.report());
    } catch (Throwable e) {
      fail(number, e);
      drained.discard();
    } finally {
      unwritten.decrementAndGet();
    }
  }

  /** Takes part in no more checkpoints. Rank 0 tells the others, since it hands out the numbers. */
  @Override
  public void close() {
    rank.enter();
    try {
      if (!closed && rank.engine().rank() == 0) {
        protocol.end(CutProtocol.LAST, false);
      }
      closed = true;
    } finally {
      rank.exit();
    }
  }

  private final class Effects implements CutProtocol.Effects {
    @Override
    public void wanted() {
      ownReason = null;
      rank.arm();
    }

    @Override
    public Consumer<Traffic> capture(long number) {
      Call call = Objects.requireNonNull(cutting);
      if (!rank.isMainThread() && !atPointsOnly) {
        String thread = Thread.currentThread().getName();
        throw new RetryAtNextCallException(
            "thread '%s' is in %s, and only the main thread can be saved"
                .formatted(thread, call.name()));
      }
      if (unwritten.get() >= MAX_UNWRITTEN_SHARES) {
        throw new CheckpointDeclinedException(
            "it is still in the write phase of earlier checkpoints; check its disk");
      }
      PendingShare begun = null;
      long calls = rank.calls();
      try {
        OutOfMemory.requireHeadroom();
        begun = new PendingShare(number, new MessageLog(scratch), drafts);
        source.capture(number, call, begun.draft);
        if (rank.calls() != calls) {
          throw new CheckpointDeclinedException(
              "it communicated while it was being saved; a Resource must not");
        }
      } catch (RuntimeException | Error e) {
        if (begun != null) {
          begun.discard();
        }
        throw e instanceof CheckpointDeclinedException declined
            ? declined
            : new CheckpointDeclinedException(PendingDecline.reasonOf(e));
      }
      share = begun;
      return begun;
    }

    @Override
    public void drained(long number) {
      PendingShare drained = Objects.requireNonNull(share);
      try {
        news.add(() -> listener.drained(number));
        writer.add(() -> write(drained));
        unwritten.incrementAndGet();
        share = null;
      } catch (OutOfMemoryError e) {
        fail(number, e);
      }
      // It may have to stand still now.
      rank.arm();
    }

    @Override
    public void declined(long number, String reason) {
      ownReason = reason;
      listener.declined(number, reason);
    }

    @Override
    public void ended(long number, boolean committed) {
      // The program's wait ends first, and without allocating, so that a full heap can't hang it.
      for (int i = ownRequests.size() - 1; i >= 0; i--) {
        String reason = ownReason == null ? GIVEN_UP : ownReason;
        if (ownRequests.get(i).settle(number, committed ? null : reason)) {
          ownRequests.remove(i);
        }
      }
      PendingShare given = share;
      share = null;
      if (number != CutProtocol.LAST) {
        source.ended(number, committed);
      }
      if (given != null) {
        discard(given);
      }
    }

    private void discard(PendingShare given) {
      try {
        writer.add(given::discard);
      } catch (OutOfMemoryError e) {
        given.discard();
      }
    }
  }
}
