package io.dogear.messaging.transport.foreign;

import io.dogear.base.thread.ServiceThreads;
import io.dogear.messaging.transport.Transport;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Frames as messages of a native MPI.
 *
 * <p>A native MPI moves data only inside its calls, but a published frame must arrive even if this
 * rank now computes for an hour. So a thread of this class tests the unfinished sends when nobody
 * else does, and keeps up the {@link Heartbeats}. The monitor keeps that pump thread and the
 * engine's thread apart.
 */
final class NativeTransport implements Transport {
  static final int FRAME_BYTES = (256 << 10) + 64;
  static final int TAG = 1;

  private static final int MAX_FRAMES = 64;
  private static final long PUMP_NANOS = 1_000_000;
  private static final long BEAT_NANOS = 250_000_000;

  private final MpiLibrary mpi;
  private final PendingSends sends;
  private final Heartbeats heartbeats;
  private final PendingReceives receives;
  private final Thread pump;
  final SideChannel side;
  private final ClosingHandshake closing = new ClosingHandshake(this);
  private boolean polledSincePump;
  private boolean pumping;

  /** The frame whose handler threw. Its slot is not filled again before the next arrival. */
  private PendingReceives.@Nullable Arrival unhandled;

  private volatile boolean closed;

  NativeTransport(MpiLibrary mpi, Heartbeats heartbeats, ServiceThreads threads) {
    this.heartbeats = heartbeats;
    this.mpi = mpi;
    this.sends = new PendingSends(mpi);
    this.receives = new PendingReceives(mpi);
    this.side = new SideChannel(mpi, this);
    this.pump = threads.newThread("pump", this::pump);
    pump.start();
  }

  @Override
  public int rank() {
    return mpi.rank();
  }

  @Override
  public int size() {
    return mpi.size();
  }

  @Override
  public int maxFrameBytes(int peer) {
    return FRAME_BYTES;
  }

  @Override
  public synchronized long claim(int peer, int bytes) {
    return sends.claim(peer, bytes);
  }

  @Override
  public synchronized void publish(int peer, int bytes) {
    sends.publish(peer, bytes);
    if (!pumping && !sends.isEmpty()) {
      pumping = true;
      LockSupport.unpark(pump);
    }
  }

  @Override
  public int poll(FrameHandler handler) {
    int frames = 0;
    // A handler may decode objects for a long time, in which the beats must go on.
    for (boolean more = true; more && frames < MAX_FRAMES; frames++) {
      PendingReceives.Arrival next = unhandled != null ? unhandled : nextArrival();
      if (next == null) {
        break;
      }
      unhandled = null;
      if (ClosingHandshake.owns(next.bytes)) {
        closing.onFrame(next.peer, next.bytes);
        continue;
      }
      try {
        more = handler.onFrame(next.peer, null, next.slot.frame(), next.bytes);
      } catch (RuntimeException | Error e) {
        unhandled = next;
        throw e;
      }
    }
    return frames;
  }

  private synchronized PendingReceives.@Nullable Arrival nextArrival() {
    polledSincePump = true;
    sends.reap();
    return receives.next();
  }

  private void pump() {
    long beatenAt = System.nanoTime();
    while (true) {
      boolean again;
      synchronized (this) {
        if (closed) {
          return;
        }
        if (!polledSincePump) {
          sends.reap();
          pumping = !sends.isEmpty();
        }
        if (System.nanoTime() - beatenAt >= BEAT_NANOS) {
          beatenAt = System.nanoTime();
          heartbeats.exchange();
          receives.makeProgress();
        }
        polledSincePump = false;
        again = pumping;
      }
      LockSupport.parkNanos(again ? PUMP_NANOS : BEAT_NANOS);
    }
  }

  /** Whether this rank still expects heartbeats. */
  boolean isOpen() {
    return !closed;
  }

  /** Drops what comes until the {@link ClosingHandshake} is over, and leaves the job. */
  @Override
  public void close() {
    if (closed) {
      return;
    }
    dropArrivalsUntil(side::stopCalling);
    synchronized (this) {
      closing.begin(sends.peers());
    }
    // Another rank may spend minutes on its last checkpoint, so the beats go on until here.
    dropArrivalsUntil(() -> closing.advance() && sends.isEmpty());
    closed = true;
    dropArrivalsUntil(side::finish);
    dropArrivalsUntil(heartbeats::finish);
    receives.close();
    mpi.finish();
  }

  private void dropArrivalsUntil(BooleanSupplier done) {
    while (true) {
      int dropped = poll((_, _, _, _) -> true);
      synchronized (this) {
        if (done.getAsBoolean()) {
          return;
        }
      }
      LockSupport.parkNanos(dropped == 0 ? PUMP_NANOS / 10 : 0);
    }
  }
}
