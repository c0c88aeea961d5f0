package io.dogear.messaging.call;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.base.record.Stateful;
import io.dogear.base.thread.AgentThread;
import io.dogear.base.thread.ServiceThreads;
import io.dogear.messaging.engine.Engine;
import io.dogear.messaging.engine.Patience;
import io.dogear.messaging.transport.Transport;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * An engine as the program's threads see it.
 *
 * <p>A call is {@link #enter}, starting its operations, {@link #await} and {@link #exit}. Any
 * thread may make one. Others come in only while a call waits, so a call's objects are its own
 * until it has finished, and no longer.
 */
public final class Rank implements Stateful {
  private static final int MAX_BUSY_ROUNDS = 64;

  /** A call that has been idle for this many rounds is past spinning, and is watched. */
  private static final int LONG_WAIT_ROUNDS = 256;

  private static final long HOLD_NANOS = 500_000;

  private final Engine engine;
  private final EngineLock lock = new EngineLock();
  private final LiveHandles liveHandles = new LiveHandles();
  private final IdleStrategy idler;
  private final Patience patience = new WhileUndisturbed();
  private final ThreadGroup group = Thread.currentThread().getThreadGroup();
  private volatile @Nullable ProgramThreads threads;
  private @Nullable SafepointHandler safepointHandler;
  private @Nullable Stateful attachment;
  private @Nullable ServiceThreads serviceThreads;
  private @Nullable AgentThread windowThread;
  private volatile boolean armed;
  private boolean closed;
  private long calls;
  private long armingCall;
  private long resumedAtCall;
  private long clockShiftNanos;

  /** Read without the lock, for display only. */
  private @Nullable Call waiting;

  /** A rank whose main thread is the calling one. */
  public Rank(Transport transport) {
    this(new Engine(transport), transport);
  }

  /** As {@link #Rank(Transport)}, with an engine that has been made over that transport. */
  public Rank(Engine engine, Transport transport) {
    this.engine = engine;
    this.idler = new IdleStrategy(transport);
  }

  /** The engine, for use between {@link #enter} and {@link #exit}. */
  public Engine engine() {
    return engine;
  }

  /** What the program holds beside the engine. */
  public LiveHandles liveHandles() {
    return liveHandles;
  }

  /** Says that the program is about to communicate. */
  public void expectTraffic() {
    if (engine.size() > 1) {
      idler.prepare();
    }
  }

  /** Whether the calling thread is the main one. */
  public boolean isMainThread() {
    return lock.isOwner();
  }

  /** Takes the engine. */
  public void enter() {
    lock.enter();
  }

  /** Gives the engine back. */
  public void exit() {
    lock.exit();
  }

  /** Waits for a call to be done, and finishes it. This is the only place where a cut happens. */
  public @Nullable Object await(Call call) {
    countCall();
    return complete(call);
  }

  /** Counts a call that began while the rank was not armed, and was done without {@link #await}. */
  public void countCall() {
    if (++calls == armingCall) {
      armed = true;
    }
  }

  /** How often a call may look for a message before it has to {@link #await} it. */
  public int spins() {
    return lock.isShared() ? 0 : idler.spins();
  }

  /** How long a blocking collective may wait for its peers before it has to {@link #await}. */
  public Patience patience() {
    return patience;
  }

  /** Ends as soon as a checkpoint or another thread wants the engine. */
  private final class WhileUndisturbed implements Patience {
    @Override
    public boolean lasts(int idleRounds) {
      return idleRounds < idler.briefRounds() && !armed && !lock.isShared();
    }

    @Override
    public void idle() {
      idler.idleBriefly();
    }
  }

  /** Finishes the call in which this rank was saved. */
  public @Nullable Object resume(Call call) {
    enter();
    try {
      return complete(call);
    } finally {
      exit();
    }
  }

  private @Nullable Object complete(Call call) {
    engine.endBatch();
    if (armed) {
      runSafepointHandler(call);
    }
    if (!call.isDone(engine)) {
      if (call.blocks()) {
        block(call);
      } else {
        test(call);
      }
    }
    return call.finish();
  }

  private void test(Call call) {
    if (engine.progress() == 0) {
      // The program will test again at once.
      idler.yieldIfOversubscribed();
    }
    if (armed) {
      runSafepointHandler(call);
    }
    boolean _ = call.isDone(engine);
  }

  private void block(Call call) {
    waiting = call;
    int idleRounds = 0;
    int busyRounds = 0;
    StalledCallCheck watch = null;
    try {
      do {
        long unexpected = engine.unexpectedSoFar();
        // Another thread may finalize while this one sleeps.
        if (closed || engine.progress() == 0) {
          if (idleRounds >= LONG_WAIT_ROUNDS) {
            watch = watch != null ? watch : watch(call);
            watch.look(closed);
          }
          int holds = lock.letGo();
          idler.idle(idleRounds, call instanceof SleepCall s ? s.remainingNanos() : Long.MAX_VALUE);
          lock.takeBack(holds);
          idleRounds = Math.min(idleRounds, Integer.MAX_VALUE - 1) + 1;
        } else {
          idleRounds = 0;
          if (engine.unexpectedSoFar() != unexpected) {
            // Ranks that run ahead would keep this one from ever making way for the one it needs.
            idler.yieldIfOversubscribed();
          }
          if (++busyRounds % MAX_BUSY_ROUNDS == 0) {
            lock.takeBack(lock.letGo());
          }
        }
        if (armed) {
          runSafepointHandler(call);
        }
      } while (!call.isDone(engine));
    } catch (OutOfMemoryError e) {
      // The program may catch this and call again, and must not find a receive still posted.
      call.withdraw(engine);
      throw e;
    } finally {
      waiting = null;
      if (watch != null) {
        watch.end();
      }
    }
  }

  private StalledCallCheck watch(Call call) {
    ProgramThreads known = threads;
    if (known == null) {
      known = new ProgramThreads(lock, group);
      threads = known;
    }
    return new StalledCallCheck(call, engine, known);
  }

  private void runSafepointHandler(Call call) {
    while (pollSafepoint(call)) {
      pause(HOLD_NANOS);
    }
  }

  /** Runs the safepoint handler once, and says whether the thread must hold where it is. */
  public boolean pollSafepoint(Call call) {
    armed = false;
    SafepointHandler.Next next =
        safepointHandler == null || closed
            ? SafepointHandler.Next.PROCEED
            : safepointHandler.atSafepoint(call);
    if (next != SafepointHandler.Next.PROCEED) {
      armed = true;
    }
    return next == SafepointHandler.Next.HOLD;
  }

  /** Sets the handler that runs after {@link #arm}. */
  public void setSafepointHandler(SafepointHandler safepointHandler) {
    this.safepointHandler = safepointHandler;
  }

  /** From any thread: has the safepoint handler run in the waiting call, or else in the next. */
  public void arm() {
    armed = true;
  }

  /** For the engine's holder: arms the rank once it has counted the call of this number. */
  public void armAtCall(long number) {
    armingCall = number;
  }

  /** Whether the safepoint handler is due to run. */
  public boolean isArmed() {
    return armed;
  }

  /** In a safepoint handler: sleeps briefly, and lets other threads have the engine meanwhile. */
  public void pause(long nanos) {
    int holds = lock.letGo();
    LockSupport.parkNanos(nanos);
    lock.takeBack(holds);
  }

  /**
   * For the engine's holder: does something that may wait, while other threads can have the engine.
   */
  public void withoutEngine(Runnable work) {
    int holds = lock.letGoFully();
    try {
      work.run();
    } finally {
      lock.takeBack(holds);
    }
  }

  /** Inside a call: lets a helper thread have the engine whenever the program does not. */
  public void admitHelper() {
    lock.admitHelper(EngineLock.CHECKPOINTS);
  }

  /** For the helper: admits it without waiting for the program's next call. */
  public void inviteHelper() {
    lock.inviteHelper(EngineLock.CHECKPOINTS);
  }

  /** For the helper: takes the engine if it is admitted and the engine is free. */
  public boolean tryEnterAsHelper() {
    return lock.tryEnterAsHelper(EngineLock.CHECKPOINTS);
  }

  /** For the helper, as the last thing before {@link #exit}: it will not come back. */
  public void dismissHelper() {
    lock.dismissHelper(EngineLock.CHECKPOINTS);
  }

  /**
   * Lets the rank start a thread that serves its windows, now if it was restored with any. Call
   * this once the rank may move frames.
   */
  public void allowThreads(ServiceThreads maker) {
    enter();
    try {
      serviceThreads = maker;
      serveWindows();
    } finally {
      exit();
    }
  }

  /** For the engine's holder, once it has begun a window: has it served between calls too. */
  public void serveWindows() {
    if (engine.windowHandler() == null || serviceThreads == null) {
      return;
    }
    lock.admitHelper(EngineLock.WINDOWS);
    if (windowThread == null) {
      windowThread = WindowProgress.start(serviceThreads, this, lock);
    }
    windowThread.wake();
  }

  /** Whether a sleep of the calling thread counts as a call, as the main thread's sleeps do. */
  public boolean sleepsInCall() {
    return !closed && lock.isOwner() && !lock.isHeld();
  }

  /** Sleeps as {@code Thread.sleep} does, in a call. */
  public void sleep(long nanos) throws InterruptedException {
    enter();
    try {
      await(new SleepCall(nanos));
    } finally {
      exit();
    }
  }

  /** Notes that the transport is about to close, so that nothing here touches it again. */
  public void close() {
    closed = true;
  }

  /** The name of the call that this rank is blocked in, if any. Any thread may ask. */
  public @Nullable String waitingIn() {
    Call call = waiting;
    if (call != null) {
      return call.name();
    }
    // Another thread's call may have ended since a longer wait began.
    List<BlockedCall> blocked = blockedCalls();
    return blocked.isEmpty() ? null : blocked.getFirst().call().name();
  }

  /** The call that began to wait last, if it still waits. Any thread may ask, for a report. */
  public @Nullable Call waitingCall() {
    return waiting;
  }

  /** The calls that have waited for a tenth of a second or more. Any thread may ask. */
  public List<BlockedCall> blockedCalls() {
    ProgramThreads known = threads;
    return known == null ? List.of() : List.copyOf(known.blocked.values());
  }

  /** Whether a thread other than the main thread may be using the engine. Any thread may ask. */
  public boolean isEngineTaken() {
    return lock.isLocked();
  }

  /** Whether the rank has passed {@code Finalize}. */
  public boolean isClosed() {
    return closed;
  }

  /** How many calls have been made, counted from the start of the job. */
  public long calls() {
    return calls;
  }

  /** The number of the call in which this JVM resumed the rank, or 0 if it started it. */
  public long resumedAtCall() {
    return resumedAtCall;
  }

  /** A clock like {@link System#nanoTime}, which after a restart goes on from the checkpoint. */
  public long nanoTime() {
    return System.nanoTime() + clockShiftNanos;
  }

  /**
   * Sets how far {@link #nanoTime} is ahead of the JVM's clock. Call it before the program runs.
   */
  public void shiftClock(long nanos) {
    clockShiftNanos = nanos;
  }

  /** What the layer above keeps with this rank. */
  public @Nullable Stateful attachment() {
    return attachment;
  }

  /** Sets something to be saved and restored with this rank. */
  public void attach(Stateful state) {
    attachment = state;
  }

  @Override
  public String recordKind() {
    return "rank/1";
  }

  @Override
  public void saveRecord(RecordWriter out) {
    out.writeInt(engine.rank());
    out.writeInt(engine.size());
    out.writeLong(calls);
    out.writeLong(nanoTime());
    out.writeReference(attachment, "MPI");
    liveHandles.save(out);
    engine.save(out);
  }

  @Override
  public void loadRecord(RecordReader in) {
    int rank = in.readInt();
    int size = in.readInt();
    if (rank != engine.rank() || size != engine.size()) {
      throw in.malformed(
          "rank %d of %d was given the state of rank %d of %d"
              .formatted(engine.rank(), engine.size(), rank, size));
    }
    calls = in.readLong();
    resumedAtCall = calls;
    clockShiftNanos = in.readLong() - System.nanoTime();
    attachment = in.readNullable(Stateful.class);
    liveHandles.load(in);
    engine.load(in);
  }

  @Override
  public void recordLoaded() {
    engine.loaded();
  }
}
