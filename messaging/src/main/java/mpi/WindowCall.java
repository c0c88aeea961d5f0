package mpi;

import static java.util.Objects.requireNonNull;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.messaging.MpiErrorException;
import io.dogear.messaging.call.Rank;
import io.dogear.messaging.engine.AwaitedPeer;
import io.dogear.messaging.engine.CompletionOutlook;
import io.dogear.messaging.engine.Engine;
import io.dogear.messaging.rma.Epochs;
import io.dogear.messaging.rma.Synchronization;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Every call on a window that may wait. A record stores the method, which says how it ends. */
final class WindowCall extends MpiCall {
  /** The part of a call that comes before its wait. */
  interface Beginning {
    /** Returns null if there is nothing to wait for. */
    @Nullable Synchronization begin(Epochs epochs);
  }

  /** After this long, a reader stops letting the writers that have asked earlier go first. */
  private static final long HURRY_NANOS = 20_000_000;

  private static final int POLLS_PER_CLOCK_READING = 16;

  private @Nullable Win win;

  /** Null for {@code sync}, which only moves frames. */
  private @Nullable Synchronization wait;

  private @Nullable Request request;
  private int polls;
  private long hurriedNanos;

  WindowCall() {}

  /** Makes a call that begins, ends or flushes an epoch. */
  static @Nullable Object run(MpiMethod method, Win win, Beginning beginning) {
    Rank rank = Session.enter();
    try {
      Synchronization wait;
      try {
        wait = beginning.begin(win.window(method).epochs());
      } catch (MpiErrorException failure) {
        throw Errors.raise(method, win.handle(), failure);
      }
      return await(rank, method, win, wait, null);
    } finally {
      rank.exit();
    }
  }

  /** Ends a call: waits if there is something to wait for, and gives a request as the result. */
  static @Nullable Object await(
      Rank rank,
      MpiMethod method,
      Win win,
      @Nullable Synchronization wait,
      @Nullable Request request) {
    if (wait == null && method != OpenMpi.sync) {
      return ReturningCall.await(rank, method, request != null ? request : true);
    }
    WindowCall call = new WindowCall();
    call.begin(method, win.handle());
    call.win = win;
    call.wait = wait;
    call.request = request;
    return rank.await(call);
  }

  @Override
  public boolean blocks() {
    return method() != OpenMpi.test && method() != OpenMpi.sync;
  }

  @Override
  public boolean isDone(Engine engine) {
    if (wait == null) {
      return false;
    } else if (++polls % POLLS_PER_CLOCK_READING == 0) {
      long now = System.nanoTime();
      if (polls == POLLS_PER_CLOCK_READING) {
        hurriedNanos = now;
      } else if (now - hurriedNanos > HURRY_NANOS) {
        hurriedNanos = now;
        wait.hurry();
      }
    }
    return wait.advance();
  }

  @Override
  public List<AwaitedPeer> awaitedPeers() {
    Synchronization started = wait;
    return started == null ? List.of() : started.awaitedPeers();
  }

  @Override
  public CompletionOutlook outlook(Engine engine) {
    return requireNonNull(wait).outlook(engine);
  }

  @Override
  public void giveUp(Engine engine) {
    requireNonNull(wait).giveUp();
  }

  @Override
  public @Nullable Object finish() {
    MpiErrorException failure = wait == null ? null : wait.failure();
    MPIException error = failure == null ? null : raise(failure);
    if (method() == OpenMpi.free) {
      requireNonNull(win).bind(null);
    }
    if (error != null) {
      throw error;
    }
    return method() == OpenMpi.test ? (Object) requireNonNull(wait).advance() : request;
  }

  @Override
  public void saveRecord(RecordWriter out) {
    super.saveRecord(out);
    out.writeReference(win, "window");
    out.writeReference(wait, "synchronisation");
    out.writeReference(request, "request");
  }

  @Override
  public void loadRecord(RecordReader in) {
    super.loadRecord(in);
    win = in.read(Win.class);
    wait = in.readNullable(Synchronization.class);
    request = in.readNullable(Request.class);
  }
}
